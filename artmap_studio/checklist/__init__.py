"""Checklists: lists of yes/no conditions in the user's own columns, each worth whole points, and their cards."""
