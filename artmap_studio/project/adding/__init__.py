"""Adding labelled rows to a project: matching them to its table, and judging the current model on them first."""
