"""What more steps of the default's solver would gain, on held-out authors.

Usage: steps.py [STEPS]...
"""

import sys

import polars as pl
from grid import posts_as_authors, read

import sociolect

MEASURES = ["accuracy", "log loss", "correlation"]
STUDIES = [f"studies/{name}.csv" for name in ("worry", "chat", "learners")]


def corpora():
    for name in "pan17/en", "pan17/ar", "blogs", "pan14/reviews", *STUDIES:
        yield name, read(name)
    for authors in 20_000, 200_000:
        yield f"{authors:,} tweets", posts_as_authors(read("pan17/en"), authors, seed=1)[0]


def scores(corpus, steps: str) -> pl.DataFrame:
    found = sociolect.Profiler(settings={"steps": steps}, group="none").fit(corpus).scores
    kept = found.filter(pl.col("measure").is_in(MEASURES))
    return kept.select("target", "measure", "value", steps=pl.lit(steps))


if __name__ == "__main__":
    for name, corpus in corpora():
        tables = [scores(corpus, steps) for steps in sys.argv[1:] or ["6", "none", "16"]]
        print(name, pl.concat(tables).pivot("steps", values="value"), flush=True)
