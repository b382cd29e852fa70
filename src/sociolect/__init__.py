"""Author profiling: estimate attributes of people from their writing."""
