"""Authors, their documents and their labels, in memory."""

from sociolect.corpus.cleaning import DOCUMENT_BREAK
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.covariate import Covariate
from sociolect.corpus.target import Target

__all__ = ["DOCUMENT_BREAK", "Corpus", "Covariate", "Target"]
