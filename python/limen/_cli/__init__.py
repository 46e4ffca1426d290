"""The `limen` command and its subcommands."""
