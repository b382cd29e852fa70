from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.api.arguments import (
    Output,
    PathLike,
    as_profiler,
    check_table,
    deliver,
    input_paths,
    unless_swapped,
)
from sociolect.cluster.batches import Batches, batches_on_cluster, map_batches
from sociolect.io.formats.text_lists import is_text_list
from sociolect.io.options import CorpusLike, TextOptions
from sociolect.io.pan.answers import pan_answers_in
from sociolect.io.writing import check_output_folder
from sociolect.profiler import Profiler
from sociolect.profiler.inference import (
    PredictedBatch,
    Request,
    in_order,
    opened,
    predict_batch,
    with_notes,
)


@expand_keywords
def predict(
    model: Profiler | PathLike,
    corpus: CorpusLike,
    output: Output = None,
    *,
    pan: PathLike | None = None,
    min_confidence: float = 0,
    evidence: bool = False,
    adapt: bool = False,
    cluster: Any = None,
    device: str = "auto",
    **options: Unpack[TextOptions],
) -> pl.DataFrame | None:
    """The table of `Profiler.predict`, or with `output` or `pan` its files, in flat memory.

    Args:
        model: A trained Profiler, or its file.
        output: A .csv, .tsv, .jsonl or .parquet file.
        pan: A folder for PAN answer files.
        cluster: A Dask scheduler's address, "local" or a client. The corpus must be tables.
    """
    if adapt and cluster is not None:
        raise SociolectError(
            f"{option('adapt', True)} works on one machine only. Leave out {option('adapt', True)} "
            f"or {option('cluster')}."
        )
    if pan is not None and evidence and output is None:
        raise SociolectError(
            f"PAN answers have no place for {option('evidence', True)}. Add {option('output')}."
        )
    if pan is not None and is_text_list(corpus):
        raise SociolectError("PAN answers need ids. Give a frame with the columns author and text.")
    source = None if is_text_list(corpus) else corpus
    check_table(output, model, source, options.get("labels"))
    request = Request(min_confidence, evidence, pan is not None)
    with unless_swapped(source):
        profiler = as_profiler(model, device)
    with ExitStack() as stack:
        if pan is not None:
            check_output_folder(pan, input_paths(corpus))
            answers = pan_answers_in(Path(pan), profiler.fitted.edition, profiler.models)
            add_answers = stack.enter_context(answers)
        if cluster is None:
            batches = stack.enter_context(opened(corpus, options))
            profiler = profiler.adapted(batches) if adapt else profiler
            predicted = _predicted(profiler, request, batches)
        else:
            on_cluster = stack.enter_context(batches_on_cluster(corpus, cluster, **options))
            predicted = _predicted(profiler, request, on_cluster)

        def tables() -> Iterator[pl.DataFrame]:
            for batch in predicted:
                if pan is not None:
                    add_answers(batch.for_pan)
                yield batch.table

        if output is None and pan is None:
            return in_order(tables(), corpus)
        if output is None:
            deque(tables(), maxlen=0)
        else:
            deliver([in_order(tables(), corpus)] if source is None else tables(), output)
    if pan is not None:
        log.info(f"Wrote {pan}")
    return None


@expand_keywords
def predict_on_cluster(
    model: Profiler | PathLike,
    source: PathLike,
    cluster: Any,
    *,
    min_confidence: float = 0,
    evidence: bool = False,
    **options: Unpack[TextOptions],
) -> Iterator[pl.DataFrame]:
    """The tables of `predict(..., cluster=cluster)`, a batch at a time."""
    with unless_swapped(source):
        profiler, request = as_profiler(model, "auto"), Request(min_confidence, evidence)
    with batches_on_cluster(source, cluster, **options) as batches:
        yield from (one.table for one in _predicted(profiler, request, batches))


def _predicted(profiler: Profiler, request: Request, batches: Batches) -> Iterator[PredictedBatch]:
    work = partial(predict_batch, profiler.models, request)
    return with_notes(profiler.models, request, map_batches(work, batches, "Predicting"))
