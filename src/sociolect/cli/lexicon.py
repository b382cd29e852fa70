from pathlib import Path
from typing import Annotated

from typer import Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def lexicon(
    reading: options.ReadingFlags,
    sources: options.Sources,
    target: Annotated[str, Option(metavar="NAME", help="The label to learn.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE.csv", help="The file to write.")
    ],
    max_membership: Annotated[
        float, Option(metavar="AUC", help="How well it may tell training authors from others.")
    ] = 0.6,
    group: options.Group = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Learn a table of word weights that can be published."""
    result = sociolect.lexicon(
        sources, target, output, max_membership=max_membership, group=group, seed=seed, **reading
    )
    options.show(result, as_json=as_json)
