"""Change a finished life: correct, remember, revise and forget."""
