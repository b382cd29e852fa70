from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sociolect._base.errors import SociolectError
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus

if TYPE_CHECKING:
    from polars import DataFrame

    from sociolect.profiler.inference import PredictedBatch


@reads_corpus
def predict(
    reading: options.Reading,
    model: options.Model,
    source: options.Source,
    output: options.Table = None,
    pan: Annotated[Path | None, Option(metavar="DIR", help="Write PAN answer files.")] = None,
    min_confidence: Annotated[
        float, Option(metavar="P", help="Leave a class blank below this probability.")
    ] = 0,
    evidence: Annotated[
        bool, Option("--evidence", help="Add log10 likelihood ratios against the other classes.")
    ] = False,
    adapt: options.Adapt = False,
    cluster: options.Cluster = None,
    device: options.Device = "auto",
) -> None:
    """Estimate attributes for each author, with uncertainty."""
    from sociolect._base.progress import log, track
    from sociolect.cluster.prediction import predicted_on_cluster
    from sociolect.io import read_batches
    from sociolect.io.pan.answers import pan_answers_in
    from sociolect.io.writing import check_output_folder
    from sociolect.profiler import load
    from sociolect.profiler.inference import Request, predict_batch, with_notes
    from sociolect.report.terminal import write_or_show

    if adapt and cluster:
        raise SociolectError("--adapt works on one machine only. Leave out --adapt or --cluster.")
    options.check_table(output, [model, source, reading.get("labels")])
    request = Request(min_confidence, evidence, pan is not None)
    profiler = load(model, device)
    models = profiler.models
    with ExitStack() as stack:
        add_to_pan = None
        if pan is not None:
            check_output_folder(pan, [source])
            add_to_pan = stack.enter_context(pan_answers_in(pan, profiler.edition_, models))
        if cluster:
            answered = stack.enter_context(
                predicted_on_cluster(profiler, request, source, cluster, **reading)
            )
        else:
            batches = stack.enter_context(read_batches(source, **reading, unlabelled=True))
            models = profiler.adapted(batches).models if adapt else models
            answered = (predict_batch(models, request, one) for one in track(batches, "Predicting"))
        tables = _tables(with_notes(models, answered), add_to_pan)
        if output or pan is None:
            write_or_show(tables, output)
        else:
            for _ in tables:
                pass
    if pan is not None:
        log.info(f"Wrote {pan}")


def _tables(
    answered: Iterable["PredictedBatch"], add_to_pan: Callable[["DataFrame"], None] | None
) -> Iterator["DataFrame"]:
    for one in answered:
        if add_to_pan:
            add_to_pan(one.for_pan)
        yield one.table
