"""A LifeSide-style test of companion assistants, over many conversations with one person."""
