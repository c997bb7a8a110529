"""Drivers: they act on a screen and observe it, and know nothing of models or HTTP."""
