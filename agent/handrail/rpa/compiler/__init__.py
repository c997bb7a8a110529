"""Turns the journal of a completed run into a script."""
