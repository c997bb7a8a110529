"""The driver for the user's own screen."""
