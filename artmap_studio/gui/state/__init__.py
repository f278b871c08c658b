"""The session, and the controllers that change it."""
