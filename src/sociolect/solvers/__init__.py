"""Numerical methods that are at least twice as fast here as in a library."""
