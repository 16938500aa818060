"""Date and age arithmetic, and reading dates and ages out of text."""
