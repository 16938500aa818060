"""Steps that bring a finished life into line with a fact from its author."""
