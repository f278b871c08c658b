"""Genetic ARTMAP as published."""
