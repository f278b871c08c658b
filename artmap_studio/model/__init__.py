"""A classifier: columns, encoding and network. Training it, scoring it and its file."""
