"""The X11 driver."""
