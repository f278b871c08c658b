"""The families, a module each, and the contract that they meet."""
