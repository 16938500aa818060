"""The writer: it turns a dated premise and its context into a first-person memory."""
