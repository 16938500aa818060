"""The one writer: from a dated premise and its context to a first-person memory."""
