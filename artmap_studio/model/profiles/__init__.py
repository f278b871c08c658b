"""What the training rows of each category are like. A model stores this, but never decides by it."""
