"""Driving the real window from a script."""
