from pathlib import Path
from typing import Annotated

from typer import Option

import sociolect
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def sample(
    reading: options.ReadingFlags,
    source: options.Source,
    n: Annotated[
        int | None, Option("-n", metavar="N", help="The authors to label, a pilot's included.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write .xlsx, .csv or .tsv.")
    ] = None,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Draw by these strata.")] = None,
    targets: Annotated[
        list[str] | None,
        options.text_option("--target", "NAME", "A column to fill in. Repeatable."),
    ] = None,
    margin: Annotated[
        float | None,
        Option(metavar="X", help="From a pilot's --labels, say how many give intervals of ±X."),
    ] = None,
    use: options.Use = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Draw authors to label, as a sheet that --labels reads back."""
    if output is None and margin is None:
        raise SociolectError("Name the sheet to write with -o, such as -o sheet.xlsx.")
    sheet = sociolect.sample(
        source,
        n,
        output,
        by=by,
        targets=targets,
        margin=margin,
        use=use,
        seed=seed,
        device=device,
        **reading,
    )
    options.show(sheet)
    if output is None:
        log.info("No sheet was written. Add -o, such as -o sheet.xlsx.")
