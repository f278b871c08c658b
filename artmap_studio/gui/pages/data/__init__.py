"""The Data page: the table, its columns, the target and the split."""
