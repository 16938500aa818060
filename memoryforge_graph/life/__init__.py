"""Records, dates, plans and checks: everything that needs no model."""
