"""The interview about the past: what a stranger asks, and the identity cannot answer."""
