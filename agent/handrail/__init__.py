"""A runtime for computer-use agents."""
