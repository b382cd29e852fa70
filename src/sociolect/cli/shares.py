from typing import Annotated

from typer import Argument, Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus

_MODEL = "A file written by `train`. With --labels it may be left out."


@reads_corpus
def shares(
    reading: options.ReadingFlags,
    model: Annotated[str | None, Argument(metavar="MODEL", help=_MODEL)] = None,
    source: Annotated[
        str | None, Argument(metavar="CORPUS", help="The authors, as for `predict`.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Give shares for each value of this column.")
    ] = None,
    targets: options.Targets = None,
    output: options.Table = None,
    use: options.Use = None,
    group: options.Group = "auto",
    seed: options.Seed = 0,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
) -> None:
    """Estimate what part of a population is in each class.

    With --labels for a random part of the authors, no model is needed, and the estimates hold on
    any genre.
    """
    table = sociolect.shares(
        model,
        source,
        by,
        targets=targets,
        use=use,
        group=group,
        seed=seed,
        device=device,
        cluster=cluster,
        output=output,
        **reading,
    )
    options.show_or_pipe(table, output)
