"""The searches that turn encoded rows into a network, one record per generation."""
