"""The default method: evolution with gradient steps."""
