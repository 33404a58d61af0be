"""A score to a sung take."""
