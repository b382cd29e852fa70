from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any, Unpack

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.wording import option
from sociolect.analysis.population.labels import read_known_labels
from sociolect.analysis.population.shares import estimate_shares
from sociolect.api.arguments import Output, PathLike, as_profiler, check_table, deliver
from sociolect.corpus import Corpus
from sociolect.io import read_batches
from sociolect.io.options import CorpusLike, LabelOptions
from sociolect.profiler import Profiler

# The options that also say how to read the labels.
_FOR_LABELS = ("labels", "maps", "drop_conflicts", "author_column", "encoding")


@expand_keywords
def shares(
    model: Profiler | PathLike,
    corpus: CorpusLike,
    by: str | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    output: Output = None,
    **options: Unpack[LabelOptions],
) -> pl.DataFrame:
    """A row per target and class, with its share among these authors and a 95% interval.

    The cells are empty where the model cannot tell; the reason is logged.

    Args:
        model: A trained Profiler, or its file.
        corpus: Anything that `read_corpus` takes, or the batches from `read_batches`.
        by: A column, with a set of rows for each of its values. It may vary within an author.
        seed: Picks the authors who stand for a very large population.
        output: A .csv, .tsv, .jsonl or .parquet file to write too.
        options: Those of `read_corpus`. `labels` are for a random part of the authors. They correct
            the model on any genre, and give the mean of a number, in a row with no class.
    """
    labels = options.get("labels")
    if labels is None and "maps" in options:
        raise SociolectError(f"{option('maps')} changes labels. Give them with {option('labels')}.")
    check_table(output, model, corpus, labels)
    profiler = as_profiler(model, device)
    known = None if labels is None else read_known_labels(labels, profiler.targets, options)
    reading: Any = {name: value for name, value in options.items() if name != "labels"}
    are_batches = isinstance(corpus, Sequence | Iterator) and not isinstance(corpus, str)
    if are_batches or isinstance(corpus, Corpus):
        for name in reading.keys() - (() if labels is None else _FOR_LABELS):
            raise SociolectError(f"{option(name)} does not apply to a corpus that is read already.")
        reading = {}
    reading |= {"keep": by, "unlabelled": True, "alongside": [labels]}
    with nullcontext(corpus) if are_batches else read_batches(corpus, **reading) as batches:
        table = estimate_shares(profiler, batches, by, known, seed)
    deliver([table], output)
    return table
