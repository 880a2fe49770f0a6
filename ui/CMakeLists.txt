# The window's modules.
