"""Reads the page: what an action would hit, and where secrets show."""
