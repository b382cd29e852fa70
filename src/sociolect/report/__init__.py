"""Results as text, as tables in a notebook, as figures and as pages. It computes nothing."""
