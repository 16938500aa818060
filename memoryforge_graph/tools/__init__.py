"""What agents use to draw on a life."""
