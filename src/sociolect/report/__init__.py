"""Results as terminal tables and as HTML pages."""
