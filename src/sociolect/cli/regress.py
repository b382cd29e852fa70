from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import sociolect
from sociolect._base.progress import log
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def regress(
    reading: options.ReadingFlags,
    source: options.Source,
    formula: Annotated[str, Argument(metavar="FORMULA", help="Such as 'worry ~ gender + age'.")],
    output: options.Table = None,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="A ready model, instead of training on the labels."),
    ] = None,
    use: options.Use = None,
    group: options.Group = "auto",
    seed: options.Seed = 0,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
) -> None:
    """Fit a regression with variables that only labelled authors have.

    --labels are for a random part of the authors. Everyone's text narrows the intervals, which
    stay true however little it tells.
    """
    from sociolect.report.contents.study import basis, title

    table = sociolect.regress(
        source,
        formula,
        model=model,
        use=use,
        group=group,
        seed=seed,
        device=device,
        cluster=cluster,
        output=output,
        **reading,
    )
    options.show_or_pipe(table, output)
    if options.goes_to_pipe(output):  # The table does not say what it rests on.
        log.info(f"{title(table.fitted)}. {basis(table.fitted)}")
