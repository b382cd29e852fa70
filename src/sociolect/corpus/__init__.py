"""Reading corpora and writing results."""

from sociolect.corpus.bands import check_bands
from sociolect.corpus.cleaning import DOCUMENT_BREAK
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.options import ReadOptions
from sociolect.corpus.reading import read_corpus
from sociolect.corpus.target import Target

__all__ = ["DOCUMENT_BREAK", "Corpus", "ReadOptions", "Target", "check_bands", "read_corpus"]
