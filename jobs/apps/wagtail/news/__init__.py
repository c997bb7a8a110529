"""The page types of the intranet."""
