"""A classifier in other formats."""
