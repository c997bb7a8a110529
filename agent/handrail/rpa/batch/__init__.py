"""Plays a script for many rows: the ledger, the workers and Temporal."""
