"""The X11 protocol: the connection, its windows, and input through XTEST."""
