"""The code that dates and validates a plan. It calls no model."""
