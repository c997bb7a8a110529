"""Speaking X11: the connection, its windows, and input through XTEST."""
