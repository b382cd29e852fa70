"""A function for each command: it reads the input, calls the layers below and writes the output."""
