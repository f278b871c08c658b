"""Finding the unit that a new case would be: a row, a set of copies, a subject or a stretch of a series."""
