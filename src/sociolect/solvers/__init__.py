"""Numerical methods that no library has, or that are at least twice as fast here."""
