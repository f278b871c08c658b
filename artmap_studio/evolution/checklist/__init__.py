"""Evolving checklists: Newton steps fit the points, and evolution decides the conditions and their lists."""
