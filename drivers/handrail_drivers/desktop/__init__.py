"""The driver for X11 desktops, and the parts that it shares with the driver for the user's own screen."""
