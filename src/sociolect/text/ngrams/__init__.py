"""N-grams as 64-bit keys: counting, vocabularies and tf-idf."""
