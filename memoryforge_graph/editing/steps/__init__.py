"""The steps of the correction graph."""
