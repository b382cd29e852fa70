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
    controls: Annotated[
        list[str] | None,
        Option("--control", metavar="NAME", help="A column to test as a confound. Repeatable."),
    ] = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Describe a corpus, and list what would mislead."""
    audit = sociolect.check(sources, test, controls=controls or [], targets=targets, **reading)
    options.show(audit, details, as_json)
