"""Simulated users, and the assistants that they test."""
