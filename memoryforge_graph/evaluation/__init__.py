"""The paper's experiments and our own, with their baselines and statistics."""
