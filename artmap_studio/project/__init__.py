"""Saved work."""
