"""Every feature, through the window, the command line and Python, on inputs of every shape."""
