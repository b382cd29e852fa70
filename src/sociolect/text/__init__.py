"""From text to tokens and counts."""
