"""The default method: a blend of members that each read the text their own way."""
