"""The canon: what a brief, or another life, states about the person."""
