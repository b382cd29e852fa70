"""Likelihood ratios for two hypotheses, and their validation on held-out texts."""
