"""A classifier's scores on some rows, with their intervals."""
