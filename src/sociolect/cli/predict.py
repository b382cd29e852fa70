from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli import options


@options.reads_corpus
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
    """Estimate each author's attributes, with probabilities and intervals."""
    from sociolect.corpus import read_batches, write_pan_answers
    from sociolect.profiler import load
    from sociolect.profiler.prediction import Answered, Request, answer_batch, with_notes
    from sociolect.progress import log, track
    from sociolect.report.terminal import write_or_show

    options.check_table(output, [model, source, reading.get("labels")])
    request = Request(min_confidence, evidence, pan is not None)
    profiler = load(model, device)
    with read_batches(source, **reading, unlabelled=True) as batches:
        models = (profiler.adapted(batches) if adapt else profiler).models
        answered = (answer_batch(models, request, batch) for batch in track(batches, "Predicting"))
        results: Iterable[Answered] = with_notes(models, answered)
        if pan is not None:
            results = list(results) if output else results
            write_pan_answers((one.for_pan for one in results), pan, profiler.edition_)
            log.info(f"Wrote {pan}")
        if output or pan is None:
            write_or_show((one.table for one in results), output)
