"""Reading corpora and writing results."""

from sociolect.corpus.bands import check_bands
from sociolect.corpus.batches import prepared_pieces, read_batches, read_buckets, spill
from sociolect.corpus.cleaning import DOCUMENT_BREAK
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.options import ReadOptions
from sociolect.corpus.pan_answers import write_pan_answers
from sociolect.corpus.predictions import read_predictions
from sociolect.corpus.reading import open_sources, read_corpus
from sociolect.corpus.target import Target
from sociolect.corpus.writing import check_table_path, write_table

__all__ = [
    "DOCUMENT_BREAK",
    "Corpus",
    "ReadOptions",
    "Target",
    "check_bands",
    "check_table_path",
    "open_sources",
    "prepared_pieces",
    "read_batches",
    "read_buckets",
    "read_corpus",
    "read_predictions",
    "spill",
    "write_pan_answers",
    "write_table",
]
