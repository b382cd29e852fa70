import sys
from typing import Annotated, Literal

from typer import Option

from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def correlate(
    reading: options.Reading,
    sources: options.Sources,
    target: Annotated[str, Option(metavar="NAME", help="The label to explain.")],
    controls: Annotated[
        list[str] | None,
        Option("--control", metavar="NAME", help="A column to hold constant. Repeatable."),
    ] = None,
    output: options.Table = None,
    features: Annotated[
        Literal["words", "categories"] | None,
        Option(help="By default words, or categories with --dictionary or --rates."),
    ] = None,
    dictionary: options.Dictionary = None,
    min_authors: Annotated[
        int | None,
        Option(metavar="N", help="Test features that N authors use. By default 1%, at least 5."),
    ] = None,
    group: options.Group = "auto",
) -> None:
    """List the words or categories that go with a label."""
    from sociolect.analysis import correlation
    from sociolect.corpus.columns import split_target
    from sociolect.links.groups import group_column
    from sociolect.report.correlation import print_correlations
    from sociolect.report.terminal import write_or_show

    options.check_table(output, [*sources, dictionary, reading.get("labels")])
    controls = controls or []
    columns = [*(split_target(name)[0] for name in controls), group_column(group)]
    corpus = options.read_and_summarise(
        sources,
        reading,
        targets=target,
        keep=list(filter(None, columns)),
        labelled_only="labels" in reading,
    )
    table = correlation.correlate(
        corpus, target, controls, dictionary, features, min_authors, group
    )
    if output is None and sys.stdout.isatty():
        print_correlations(table)
    else:
        write_or_show([table], output)
