"""ARTMAP Studio: small, readable classifiers from evolved ARTMAP networks."""
