"""A plan as a file that people edit, and applying their edits."""
