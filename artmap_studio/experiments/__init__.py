"""Replications, folds and the papers' tables."""
