"""The steps of the day graph."""
