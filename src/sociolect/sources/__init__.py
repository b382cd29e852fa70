"""Knowledge from elsewhere: another model, a weighted lexicon or a pretrained encoder."""
