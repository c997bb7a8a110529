"""Runs on disk: the journal, resuming and the report."""
