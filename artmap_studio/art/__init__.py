"""Fuzzy, Ellipsoidal and Gaussian ARTMAP networks, and their training."""
