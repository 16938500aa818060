"""Character cards, lorebooks, and the character files of other tools."""
