"""Model specs, the one validated call, and the embedded engine."""
