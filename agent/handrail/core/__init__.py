"""The agent and its loop: observe, decide, approve, act, record."""
