"""Let a life go on day by day, alone or in a town."""
