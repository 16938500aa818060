"""Forge many lives at once, in threads or on a cluster."""
