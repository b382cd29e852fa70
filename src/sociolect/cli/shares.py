from typing import Annotated

from typer import Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def shares(
    reading: options.ReadingFlags,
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
    shown = options.or_standard_output(output)
    sociolect.shares(model, source, by, seed=seed, device=device, output=shown, **reading)
