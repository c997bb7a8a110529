"""Plays a script for one row."""
