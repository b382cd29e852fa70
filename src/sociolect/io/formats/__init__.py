"""A reader for each format of table or text file."""
