"""Authors who are not independent, and the groups that they form."""
