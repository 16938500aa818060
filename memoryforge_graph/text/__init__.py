"""Words and names in any script, and checks on text that need no model."""
