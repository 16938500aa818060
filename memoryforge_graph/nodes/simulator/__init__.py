"""From the plan to memories."""
