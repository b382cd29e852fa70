from typing import Annotated

from typer import Argument, Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_texts


@reads_texts
def explain(
    reading: options.ReadingFlags,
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
    hypothesis: Annotated[
        str | None, Option(metavar="CLASS", help="Weigh the evidence that the author is of this.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="CLASS", help="The alternative (all other classes). Repeatable."),
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", help="Features for each class (12), passages each way (5).")
    ] = None,
    device: options.Device = "auto",
    details: options.Details = False,
    as_json: options.Json = False,
    report: options.Report = None,
) -> None:
    """Show a model's top features, or weigh one author's text as evidence."""
    result = sociolect.explain(
        model,
        source,
        author,
        targets=targets,
        hypothesis=hypothesis,
        against=against or None,
        top=top,
        device=device,
        report=report,
        **reading,
    )
    options.show(result, details, as_json)
