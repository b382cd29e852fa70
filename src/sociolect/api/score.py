from typing import Any, Unpack

import polars as pl

from sociolect._base.keywords import expand_keywords
from sociolect.analysis import scoring
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, TargetOptions


@expand_keywords
def score(predictions: Any, corpus: CorpusLike, **options: Unpack[TargetOptions]) -> pl.DataFrame:
    """PAN's official measures for a table of predictions, or a folder of PAN answers.

    `corpus` gives the labels, and may be a truth file alone. With several languages, the rows of
    the language "all" are the means over them.
    """
    return scoring.score(predictions, read_corpus(corpus, **options, scoring=True))
