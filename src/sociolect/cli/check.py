from typing import Annotated

from typer import Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def check(
    reading: options.ReadingFlags,
    sources: options.Sources,
    targets: options.Targets = None,
    test: Annotated[
        str | None, Option(metavar="CORPUS", help="Also look for links to this test corpus.")
    ] = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Describe a corpus, and list what would mislead."""
    options.show(sociolect.check(sources, test, targets=targets, **reading), details, as_json)
