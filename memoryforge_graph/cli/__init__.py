"""The `memoryforge` command: one module for each subcommand."""
