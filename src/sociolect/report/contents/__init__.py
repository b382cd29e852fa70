"""What each result shows, as blocks: the answer first, and the rest among the details."""
