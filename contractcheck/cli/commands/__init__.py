"""Subcommands. Each module here is one, under its own name, and defines `add_arguments(parser)` and `run(options)`."""
