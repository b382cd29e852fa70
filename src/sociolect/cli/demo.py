from pathlib import Path
from typing import Annotated

from typer import Argument

from sociolect._base.progress import log


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to leave the files.")] = Path(
        "sociolect-demo"
    ),
) -> None:
    """Train, evaluate and predict on a small made-up corpus."""
    import shlex

    import polars as pl

    from sociolect._base.files import unwritable
    from sociolect.cli import app
    from sociolect.corpus.made_up import made_up_posts
    from sociolect.io import write_table

    labelled, new = folder / "made-up-labelled.csv", folder / "made-up-new.csv"
    model, predictions = folder / "made-up.sociolect", folder / "made-up-predictions.csv"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from error
    write_table([made_up_posts(200, seed=1)], labelled)
    write_table([made_up_posts(8, seed=2, prefix="new").select("author", "lang", "text")], new)
    population = made_up_posts(300, seed=3, prefix="public").select("author", "lang", "text")
    month = pl.format("2030-0{}", pl.int_range(pl.len()) % 2 + 1)
    write_table([population.with_columns(month=month)], folder / "made-up-population.csv")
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
