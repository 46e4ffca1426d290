"""What the calls return. docs/reference.md gives the meaning of every column."""
