"""Grow a finished life by many memories, a round at a time."""
