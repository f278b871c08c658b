"""From a table to a finished run, and from one run to another."""
