"""What the next request holds: the window, the chain, the restart and the tool dialects."""
