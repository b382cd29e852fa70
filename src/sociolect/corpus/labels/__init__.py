"""From the cells of a label column to a Target."""
