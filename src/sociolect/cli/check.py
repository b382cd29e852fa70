from typing import Annotated

from typer import Option

from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def check(
    reading: options.Reading,
    sources: options.Sources,
    targets: options.Targets = None,
    test: Annotated[
        str | None, Option(metavar="CORPUS", help="Also look for links to this test corpus.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Describe a corpus, and list what would mislead."""
    from sociolect.analysis import audit
    from sociolect.io import read_corpus
    from sociolect.report.audit import print_audit
    from sociolect.report.terminal import print_json

    reading |= {"damaged_ids": True}
    corpus = read_corpus(*sources, **reading, targets=targets, alongside=[test])
    # The test corpus need not have the targets.
    other = None if test is None else read_corpus(test, **reading, alongside=sources)
    found = audit.check(corpus, other)
    if as_json:
        print_json(found.to_dict())
    else:
        print_audit(found)
