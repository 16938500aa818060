"""A life as text for people to read."""
