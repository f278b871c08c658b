"""Understanding a classifier, in the user's own columns and units. Nothing here knows one family from another."""
