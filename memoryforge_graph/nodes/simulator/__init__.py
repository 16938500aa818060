"""The steps that turn the plan into memories: subjects, outlines and episodes."""
