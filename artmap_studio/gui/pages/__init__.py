"""The pages of the side rail."""
