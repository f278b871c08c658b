"""Background tasks, and keeping the window responsive."""
