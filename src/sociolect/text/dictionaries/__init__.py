"""Word categories: the built-in dictionaries, and reading and matching any other."""
