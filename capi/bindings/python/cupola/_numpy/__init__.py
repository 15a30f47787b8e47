"""NumPy's names and arguments for what the library and the standard's functions do."""
