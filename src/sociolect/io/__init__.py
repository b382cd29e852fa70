"""From files and frames to a Corpus, and from results to files."""

from sociolect.io.batches import read_batches
from sociolect.io.options import ReadOptions
from sociolect.io.reading import read_corpus
from sociolect.io.writing import check_table_path, write_table

__all__ = ["ReadOptions", "check_table_path", "read_batches", "read_corpus", "write_table"]
