"""Waits for an action's effects, and captures the frame."""
