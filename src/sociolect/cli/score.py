from typing import Annotated

from typer import Argument

from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def score(
    reading: options.Reading,
    predictions: Annotated[
        str,
        Argument(metavar="PREDICTIONS", help="A table from `predict`, or a folder of PAN answers."),
    ],
    source: options.Source,
    targets: options.Targets = None,
    as_json: options.Json = False,
) -> None:
    """Give PAN's official measures for finished predictions."""
    from sociolect.analysis import scoring
    from sociolect.io import read_corpus
    from sociolect.report.terminal import print_json, print_scores

    table = scoring.score(
        predictions, read_corpus(source, **reading, targets=targets, scoring=True)
    )
    if as_json:
        print_json({"scores": table.to_dicts()})
    else:
        print_scores("Official measures", table)
