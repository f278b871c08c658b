"""The target, and each column's type and role."""
