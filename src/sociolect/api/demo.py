from pathlib import Path

import polars as pl

from sociolect._base.files import unwritable, user_path
from sociolect.api.arguments import PathLike
from sociolect.corpus.made_up import made_up_posts
from sociolect.io import write_table


def demo(folder: PathLike = "sociolect-demo") -> Path:
    """Write made-up tables to try things on: made-up-labelled.csv, -new.csv and -population.csv."""
    folder = user_path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from error
    new = made_up_posts(8, seed=2, prefix="new").select("author", "lang", "text")
    population = made_up_posts(300, seed=3, prefix="public").select("author", "lang", "text")
    month = pl.format("2030-0{}", pl.int_range(pl.len()) % 2 + 1)
    write_table(made_up_posts(200, seed=1), folder / "made-up-labelled.csv")
    write_table(new, folder / "made-up-new.csv")
    write_table(population.with_columns(month=month), folder / "made-up-population.csv")
    return folder
