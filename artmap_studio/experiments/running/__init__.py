"""Making runs, on this computer or a cluster, and keeping each one in a journal."""
