"""The word categories of Miculicich Werlen (PAN 2015)."""
