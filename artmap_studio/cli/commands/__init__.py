"""The subcommands of `artmap`, a module each."""
