"""A life's records, its file and its checks. Nothing here needs a model."""
