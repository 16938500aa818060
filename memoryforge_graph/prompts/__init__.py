"""One template file for each prompt, and their loader."""
