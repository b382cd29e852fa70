"""From held-out scores to probabilities and intervals."""
