from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect import methods
from sociolect._base.progress import log
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def train(
    reading: options.Reading,
    sources: options.Sources,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The file to write.")],
    method: Annotated[str, Option(metavar="NAME", help=options.METHOD_HELP)] = methods.DEFAULT,
    targets: options.Targets = None,
    settings: options.Settings = None,
    dictionary: options.Dictionary = None,
    group: options.Group = "auto",
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Learn a model from labelled authors."""
    from sociolect.io.writing import check_output
    from sociolect.links.groups import group_column
    from sociolect.profiler import Profiler
    from sociolect.profiler.recipe import Recipe
    from sociolect.report.model import print_model

    check_output(output, [*sources, reading.get("labels"), dictionary])
    chosen = options.parse_settings(settings, dictionary)
    Recipe.of(method, chosen, seed, device)  # A mistake is reported before the long read.
    corpus = options.read_and_summarise(
        sources,
        reading,
        targets=targets,
        keep=group_column(group),
        labelled_only="labels" in reading,
    )
    model = Profiler(method, chosen, seed=seed, group=group, device=device).fit(corpus)
    model.save(output)
    print_model(model)
    log.info(f"Wrote {output}")
