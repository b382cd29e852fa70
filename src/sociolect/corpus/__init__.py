"""Reading corpora and writing results."""

from sociolect.corpus.bands import check_bands
from sociolect.corpus.batches import read_batches
from sociolect.corpus.cleaning import DOCUMENT_BREAK
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.options import ReadOptions
from sociolect.corpus.pan_answers import pan_answers_in
from sociolect.corpus.predictions import read_predictions
from sociolect.corpus.reading import read_corpus
from sociolect.corpus.target import Target
from sociolect.corpus.writing import check_table_path, write_table

__all__ = [
    "DOCUMENT_BREAK",
    "Corpus",
    "ReadOptions",
    "Target",
    "check_bands",
    "check_table_path",
    "pan_answers_in",
    "read_batches",
    "read_corpus",
    "read_predictions",
    "write_table",
]
