"""Weighted lexicons: their files, their scores, and the words that one may publish."""
