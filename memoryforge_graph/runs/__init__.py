"""Running a graph: checkpoints, resuming and progress."""
