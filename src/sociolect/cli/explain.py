import hashlib
from typing import Annotated

from typer import Argument, Option

from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def explain(
    reading: options.Reading,
    model: options.Model,
    source: Annotated[
        str | None, Argument(metavar="[CORPUS]", help="Holds the author, or is one text file.")
    ] = None,
    author: Annotated[
        str | None, Option(metavar="ID", help="Needed if the corpus has several authors.")
    ] = None,
    targets: Annotated[
        list[str] | None, Option("--target", metavar="NAME", help="Explain only this. Repeatable.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", help="Features for each class (12), passages each way (5).")
    ] = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    report: options.Report = None,
) -> None:
    """Show a model's top features, or an author's passages."""
    from sociolect.analysis import explanation
    from sociolect.io import read_corpus
    from sociolect.profiler import load
    from sociolect.report.explanation import print_explanation
    from sociolect.report.pages import check_report_path, write_report
    from sociolect.report.terminal import print_json

    if report is not None:
        check_report_path(report, [model, source, reading.get("labels")])
    profiler = load(model, device)
    corpus = None if source is None else read_corpus(source, **reading, unlabelled=True)
    result = explanation.explain(profiler, corpus, author, targets=targets, top=top)
    if as_json:
        print_json(result.to_dict())
    else:
        print_explanation(result)
    if report is not None:
        with model.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        write_report(result, report, inputs=reading | {"model": model, "its SHA-256": digest})
