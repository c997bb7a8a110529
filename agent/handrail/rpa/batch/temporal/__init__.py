"""Rows on many machines. Each row is one small workflow, so no history grows with the size of a job."""
