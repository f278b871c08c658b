"""Read, type, split, encode and generate tables."""
