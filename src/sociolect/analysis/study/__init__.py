"""A study on a budget of labels: whom to label, and what their labels say about everyone."""
