from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def correlate(
    reading: options.ReadingFlags,
    sources: options.Sources,
    target: Annotated[str, Option(metavar="NAME", help="The label to explain.")],
    controls: Annotated[
        list[str] | None,
        Option("--control", metavar="NAME", help="A column to hold constant. Repeatable."),
    ] = None,
    output: options.Table = None,
    features: Annotated[
        Literal["words", "categories"] | None,
        Option(help="By default words and phrases; categories with --dictionary or --rates."),
    ] = None,
    dictionary: options.Dictionary = None,
    min_authors: Annotated[
        int | None,
        Option(metavar="N", help="Test features that N authors use. By default 1%, at least 5."),
    ] = None,
    group: options.Group = "auto",
    report: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write an .html page, or the chart: .svg, .pdf or .png."),
    ] = None,
) -> None:
    """List the words, phrases or categories that go with a label."""
    table = sociolect.correlate(
        sources,
        target,
        controls or [],
        dictionary,
        features,
        min_authors,
        group,
        output=output,
        report=report,
        **reading,
    )
    options.show_or_pipe(table, output)
