"""The cross-genre ensemble of Zahid et al. (PAN 2016)."""
