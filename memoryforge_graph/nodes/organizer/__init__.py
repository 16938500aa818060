"""Milestones, then periods, judged and revised."""
