import shlex
from contextlib import chdir
from pathlib import Path
from typing import Annotated

from typer import Argument

import sociolect
from sociolect._base.progress import log
from sociolect.cli import options

_STEPS = (
    "train made-up-labelled.csv -o made-up.sociolect",
    "evaluate made-up-labelled.csv --target variety --folds 5",
    "predict made-up.sociolect made-up-new.csv -o made-up-predictions.csv",
)


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to leave the files.")] = Path(
        "sociolect-demo"
    ),
) -> None:
    """Train, evaluate and predict on a small made-up corpus."""
    import polars as pl

    from sociolect.cli import app

    folder = sociolect.demo(folder)
    log.info("The authors are made up, so the scores say nothing about real people.")
    log.info(f"$ cd {shlex.quote(str(folder))}")
    with chdir(folder):
        for step in _STEPS:
            log.info(f"\n$ sociolect {step}")
            app(step.split(), standalone_mode=False)
        options.show_tables([pl.read_csv("made-up-predictions.csv")])
