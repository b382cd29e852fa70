"""The model file: its container, its schema, and migrations of earlier formats."""
