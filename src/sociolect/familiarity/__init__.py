"""Whether a text is like those that a model was trained on."""
