"""The steps of the graphs: plain functions from records to records."""
