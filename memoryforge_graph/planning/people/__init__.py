"""Date a life's people, and turn them into records."""
