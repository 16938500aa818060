"""One run of a graph: checkpoints, resuming, progress and the cost estimate."""
