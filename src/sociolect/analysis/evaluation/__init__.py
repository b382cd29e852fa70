"""Methods scored on authors that they were not trained on."""
