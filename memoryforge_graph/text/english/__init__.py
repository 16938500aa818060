"""English word lists and patterns, in a module for each subject."""
