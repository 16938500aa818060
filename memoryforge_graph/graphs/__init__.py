"""Wiring only: each file reads top to bottom like its diagram."""
