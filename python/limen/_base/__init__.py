"""What the whole package builds on: errors, files, tables, settings and limits."""
