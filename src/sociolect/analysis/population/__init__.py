"""Shares and means among a population of authors."""
