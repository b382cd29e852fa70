"""What `shares`, `regress` and `sample` have in common: a streamed corpus, labels and a learner."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from operator import attrgetter
from typing import Any

from sociolect import methods
from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.wording import option
from sociolect.analysis.study.labels import Labels
from sociolect.analysis.study.study import Learner, UnknownColumn
from sociolect.api.arguments import PathLike, as_profiler
from sociolect.cluster.batches import Batches, batches_on_cluster, map_batches
from sociolect.corpus import Corpus
from sociolect.corpus.columns import NEVER_LABELS, no_such_column
from sociolect.io import ReadOptions, read_batches, read_corpus
from sociolect.io.formats.frames import is_frame
from sociolect.io.opening import open_source
from sociolect.io.options import CorpusLike
from sociolect.profiler import Profiler
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import sources_for
from sociolect.sources.opening import Use

# The options that also say how to read the labels.
_FOR_LABELS = ("maps", "drop_conflicts", "author_column", "encoding")


def read_labels(options: Mapping[str, Any]) -> Labels | None:
    if "labels" in options:
        return Labels(options["labels"], options)
    if "maps" in options:
        raise SociolectError(f"{option('maps')} changes labels. Give them with {option('labels')}.")
    return None


def learner_of(
    model: Profiler | PathLike | None,
    use: Use,
    group: str | None,
    seed: int,
    device: str,
    options: Mapping[str, Any],
) -> Learner:
    if model is not None and use:
        raise SociolectError(
            f"{option('use')} helps to train on the labels, which a ready model spares. Leave out "
            f"one or the other, or give the model with {option('use')} too."
        )
    if model is None and options.get("rates"):
        raise SociolectError(
            f"Training on the labels needs text. Leave out {option('rates', True)}, or give a "
            "ready model of rates."
        )
    profiler = None if model is None else as_profiler(model, device)
    device = device if profiler is None else "auto"
    sources = sources_for([methods.DEFAULT], use, device)
    return Learner(profiler, Recipe.of(methods.DEFAULT, None, seed, device, sources), group)


@contextmanager
def streamed(
    corpus: CorpusLike,
    keep: Sequence[str | None],
    labels: Labels | None,
    options: Mapping[str, Any],
    cluster: Any = None,
) -> Iterator[Batches]:
    """Batches with these columns. The labels are read apart from them."""
    reading: Any = {name: value for name, value in options.items() if name != "labels"}
    are_sources = isinstance(corpus, list | tuple) and not any(
        isinstance(one, Corpus) for one in corpus
    )
    are_batches = isinstance(corpus, Sequence | Iterator) and not (
        are_sources or isinstance(corpus, str)
    )
    if are_batches or isinstance(corpus, Corpus):
        for name in reading.keys() - (_FOR_LABELS if labels else ()):
            raise SociolectError(f"{option(name)} does not apply to a corpus that is read already.")
        reading = {}
    reading |= {"keep": [name for name in keep if name], "unlabelled": True}
    reading["alongside"] = [options.get("labels")]
    opening: Any
    if cluster is not None:
        opening = batches_on_cluster(corpus, cluster, **reading)
    elif are_sources:
        opening = nullcontext([read_corpus(corpus, **reading)])
    else:
        opening = nullcontext(corpus) if are_batches else read_batches(corpus, **reading)
    with opening as batches:
        try:
            yield batches
        except UnknownColumn as error:
            name, known = next(map_batches(attrgetter("name", "columns"), batches, "Reading"))
            columns = _columns(corpus, known, ReadOptions(**reading))
            if labels and error.name not in labels:
                name, columns = f"{name}, with {labels.name},", [*labels.columns, *columns]
            lacking = no_such_column(name, error.name, list(dict.fromkeys(columns)))
            raise SociolectError(f"{lacking} Name one of these.") from None


def _columns(corpus: CorpusLike, names: list[str], options: ReadOptions) -> list[str]:
    """A batch lacks the columns that nobody asked for, so the source is opened again."""
    if is_frame(corpus) or (isinstance(corpus, str | os.PathLike) and user_path(corpus).exists()):
        with suppress(SociolectError, StopIteration):
            names = [*next(iter(open_source(corpus, options).pieces)).columns, *names]
    return [name for name in names if name not in NEVER_LABELS]


def rereadable(corpus: CorpusLike) -> CorpusLike:
    """Labels take several passes over the batches."""
    return list(corpus) if isinstance(corpus, Iterator) else corpus
