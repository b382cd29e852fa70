from pathlib import Path
from typing import Annotated

from typer import Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_texts


@reads_texts
def predict(
    reading: options.ReadingFlags,
    model: options.Model,
    source: options.Source,
    output: options.Table = None,
    pan: Annotated[Path | None, Option(metavar="DIR", help="Write PAN answer files.")] = None,
    min_confidence: Annotated[
        float, Option(metavar="P", help="Leave a class blank below this probability.")
    ] = 0,
    evidence: Annotated[
        bool, Option("--evidence", help="Add log10 likelihood ratios against the other classes.")
    ] = False,
    adapt: options.Adapt = False,
    cluster: options.Cluster = None,
    device: options.Device = "auto",
) -> None:
    """Estimate attributes for each author, with uncertainty."""
    sociolect.predict(
        model,
        source,
        output if pan else options.or_standard_output(output),
        pan=pan,
        min_confidence=min_confidence,
        evidence=evidence,
        adapt=adapt,
        cluster=cluster,
        device=device,
        **reading,
    )
