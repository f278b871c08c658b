"""What a classifier does, in the user's own columns and units."""
