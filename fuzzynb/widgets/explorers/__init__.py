"""One module for each explorer: its declared settings and its pure functions."""
