"""The command line. It holds no science."""
