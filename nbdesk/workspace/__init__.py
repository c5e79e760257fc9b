"""The one facade behind the window, the command line and the Python API."""
