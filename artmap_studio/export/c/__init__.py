"""The classifier as one C99 header."""
