from pathlib import Path
from typing import Annotated

from typer import Option

import sociolect
from sociolect import methods
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def train(
    reading: options.ReadingFlags,
    sources: options.Sources,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The file to write.")],
    method: Annotated[str, Option(metavar="NAME", help=options.METHOD_HELP)] = methods.DEFAULT,
    targets: options.Targets = None,
    settings: options.Settings = None,
    dictionary: options.Dictionary = None,
    use: options.Use = None,
    mask_topics: options.MaskTopics = False,
    group: options.Group = "auto",
    seed: options.Seed = 0,
    device: options.Device = "auto",
    details: options.Details = False,
) -> None:
    """Learn a model from labelled authors."""
    model = sociolect.train(
        sources,
        output,
        method=method,
        settings=options.parse_pairs("--set", settings),
        dictionary=dictionary,
        use=use,
        mask_topics=mask_topics,
        group=group,
        seed=seed,
        device=device,
        targets=targets,
        **reading,
    )
    options.show(model, details)
