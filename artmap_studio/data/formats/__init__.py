"""From bytes to a grid of text cells, one module a format, and from a grid to a table."""
