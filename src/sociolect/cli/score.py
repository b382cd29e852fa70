from typing import Annotated

from typer import Argument

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def score(
    reading: options.ReadingFlags,
    predictions: Annotated[
        str,
        Argument(metavar="PREDICTIONS", help="A table from `predict`, or a folder of PAN answers."),
    ],
    source: options.Source,
    targets: options.Targets = None,
    as_json: options.Json = False,
) -> None:
    """Give PAN's official measures for finished predictions."""
    from sociolect.report.blocks import scores
    from sociolect.report.terminal import print_blocks, print_json

    table = sociolect.score(predictions, source, targets=targets, **reading)
    if as_json:
        print_json({"scores": table.to_dicts()})
    else:
        print_blocks(scores("Official measures", table))
