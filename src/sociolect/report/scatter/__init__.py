"""The chart of effect against frequency."""
