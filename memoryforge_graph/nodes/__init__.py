"""The steps of the synthesis graph: plain functions from records to records."""
