"""Training corpora and populations of other authors, with and without drift."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from harness import BLOG_BANDS, data

import sociolect

TEXT = pl.col("text")
ISLES = pl.col("variety").is_in(["great britain", "ireland"])
AMERICA = pl.col("variety").is_in(["canada", "united states"])
# Each has at most this many authors, which keeps a run short.
MOST_AUTHORS = 2400


class Split(NamedTuple):
    kind: str
    name: str
    target: str
    training: pl.DataFrame
    populations: dict[str, pl.DataFrame]


@cache
def posts(name: str) -> pl.DataFrame:
    """A row per document, with the labels as columns."""
    if name.startswith("studies/"):
        return pl.read_csv(data(f"{name}.csv"), schema_overrides={"author": pl.String})
    corpus = sociolect.read_corpus(data(name), maps=[BLOG_BANDS] if name == "blogs" else [])
    labels = {name: target.labels() for name, target in corpus.targets.items()}
    authors = pl.DataFrame({"author": corpus.authors, **labels})
    authors = authors.sample(min(len(corpus), MOST_AUTHORS), seed=0)
    return corpus.documents.select("author", "text", "date" if name == "blogs" else "lang").join(
        authors, on="author"
    )


def halves(table: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    authors = table["author"].unique().sort()
    first = authors.gather(np.random.default_rng(seed).permutation(len(authors))[::2]).implode()
    return table.filter(pl.col("author").is_in(first)), table.filter(~pl.col("author").is_in(first))


def undrifted(seed: int) -> Iterator[Split]:
    targets = {
        "pan17/en": ["gender", "variety"],
        "pan17/es": ["gender", "variety"],
        "pan17/ar": ["gender", "variety"],
        "blogs": ["gender", "age"],
        "pan14/reviews": ["gender"],
        "studies/worry": ["gender"],
        "studies/chat": ["gender"],
        "studies/learners": ["gender", "l1"],
        "studies/parliament": ["gender"],
        "studies/japanese": ["gender"],
    }
    for name, own in targets.items():
        training, others = halves(posts(name), seed)
        for target in own:
            yield Split("none", name, target, training, {"others": others})


def drifted(seed: int) -> Iterator[Split]:
    def both_ways(kind, name, one, other, target="gender"):
        """Those who meet one condition train, for other people who meet the other."""
        for first, second in (one, other), (other, one):
            training = posts(name).filter(first[1])
            if posts(name).filter(second[1])["author"].is_in(training["author"].implode()).any():
                training = halves(training, seed)[0]
            others = posts(name).filter(second[1]).join(training, on="author", how="anti")
            yield Split(kind, f"{name}, {first[0]}", target, training, {second[0]: others})

    def two(name, wanted, rest=None):
        return (name, wanted), (f"not {name}", ~wanted if rest is None else rest)

    first, later = halves(posts("studies/worry"), seed)[0], posts("studies/worry-later")
    later = later.join(first, on="author", how="anti")
    yield Split("time", "studies/worry", "gender", first, {"a year later": later})
    first = posts("studies/worry").join(later, on="author", how="anti")
    yield Split("time", "studies/worry-later", "gender", later, {"a year earlier": first})
    yield from both_ways("time", "studies/parliament", *two("before 2020", pl.col("year") < 2020))
    yield from both_ways("time", "blogs", *two("in 2004", pl.col("date").str.contains("2004")))
    yield from both_ways("age", "blogs", *two("teens", pl.col("age") == "13-17"))
    yield from both_ways("age", "studies/worry", *two("under 31", pl.col("age") < 31))
    yield from both_ways("age", "studies/chat", *two("under 32", pl.col("age") < 32))
    yield from both_ways("age", "studies/parliament", *two("older", pl.col("born") < 1969))
    yield from both_ways("age", "pan14/reviews", *two("over 49", pl.col("age") >= "50"))
    yield from both_ways("age", "studies/japanese", *two("under 30", pl.col("age") < "30"))
    yield from both_ways("region", "pan17/en", ("the Isles", ISLES), ("America", AMERICA))
    south = pl.col("variety").is_in(["argentina", "chile", "peru"])
    yield from both_ways("region", "pan17/es", *two("the south", south))
    west = pl.col("variety").is_in(["egypt", "maghrebi"])
    yield from both_ways("region", "pan17/ar", *two("Africa", west))
    people = pl.col("prompt").is_in(["special", "famous", "yourself"])
    for target in "gender", "l1":
        yield from both_ways("prompt", "studies/learners", *two("on people", people), target)
    genres = ["pan17/en", "blogs", "pan14/reviews", "pan14/blogs", "pan14/socialmedia"]
    genres += ["pan15/en", "studies/worry", "studies/chat"]
    for name in "pan17/en", "blogs", "pan14/reviews", "studies/worry", "studies/chat":
        training, others = halves(posts(name), seed)
        changed = {title: others.with_columns(change) for title, change in TYPOGRAPHY.items()}
        yield Split("typography", name, "gender", training, changed)
        yield Split("length", name, "gender", training, _shortened(others, seed))
        yield Split("genre", name, "gender", training, {g: posts(g) for g in genres if g != name})


TYPOGRAPHY = {
    "curly quotes": TEXT.str.replace_many({"'": "’", "...": "…", " - ": " – "}),
    "lower case": TEXT.str.to_lowercase(),
    "no punctuation": TEXT.str.replace_all(r"[.,!?;:]", ""),
}


def _shortened(table: pl.DataFrame, seed: int) -> dict[str, pl.DataFrame]:
    one = table.drop_nulls("text").sample(fraction=1, shuffle=True, seed=seed)
    one = one.unique("author", keep="first", maintain_order=True)
    words = {n: TEXT.str.extract(rf"^((?:\S+\s*){{1,{n}}})") for n in (1, 5, 20)}
    return {"one document": one} | {f"{n} words": one.with_columns(cut) for n, cut in words.items()}
