from typing import Annotated

from typer import Option

from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def shares(
    reading: options.Reading,
    model: options.Model,
    source: options.Source,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Give shares for each value of this column.")
    ] = None,
    output: options.Table = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Estimate what part of a population is in each class.

    With --labels for a random part of the authors, the estimates hold on any genre.
    """
    from sociolect.analysis.population.shares import shares
    from sociolect.profiler import load
    from sociolect.report.terminal import write_or_show

    options.check_table(output, [model, source, reading.get("labels")])
    write_or_show([shares(load(model, device), source, by, seed=seed, **reading)], output)
