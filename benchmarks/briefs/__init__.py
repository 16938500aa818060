"""Whether a plan obeys its brief."""
