"""The `artmap` command."""
