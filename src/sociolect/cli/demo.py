from pathlib import Path
from typing import Annotated

from typer import Argument

import sociolect
from sociolect._base.progress import log


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to leave the files.")] = Path(
        "sociolect-demo"
    ),
) -> None:
    """Train, evaluate and predict on a small made-up corpus."""
    import shlex

    from sociolect.cli import app

    sociolect.demo(folder)
    labelled, new = folder / "made-up-labelled.csv", folder / "made-up-new.csv"
    model, predictions = folder / "made-up.sociolect", folder / "made-up-predictions.csv"
    log.info(
        "The authors and their posts are made up, so the scores say nothing about real people."
    )
    for step in (
        ["train", labelled, "-o", model],
        ["evaluate", labelled, "--folds", "5"],
        ["predict", model, new, "-o", predictions],
        ["predict", model, new],
    ):
        arguments = list(map(str, step))
        log.info(f"\n$ sociolect {shlex.join(arguments)}")
        app(arguments, standalone_mode=False)
    log.info(f"\nThe made-up corpus, the model and the predictions are in {folder}")
