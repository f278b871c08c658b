"""The Predict page: a classifier applied to a file or to one typed row."""
