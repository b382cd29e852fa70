"""Labels that are written out in the text, where a model can read them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from sociolect._base.parallel import slices_by_size
from sociolect._base.wording import listing
from sociolect.analysis.audit.finding import Finding
from sociolect.corpus import Corpus, Target
from sociolect.corpus.columns import column_key
from sociolect.corpus.labels.spelling import format_number, to_number
from sociolect.text.characters import UNSPACED_PATTERN

# People name their own country: in benchmarks/duplicates.py with a lead of up to 0.5, and in one
# class 86% of its authors against 7% of the others.
LEAST_LEAD = 0.75
# One class alone may be written out, as a diagnosis is.
LEAST_IN_CLASS, MOST_OUTSIDE_CLASS = 0.95, 0.05
FEWEST_AUTHORS, SAMPLE_AUTHORS, RIVALS = 15, 1000, 10

_CHARACTERS_AT_A_TIME = 2_000_000
_SYNONYMS = {"female": ["f", "woman"], "male": ["m", "man"]}
# Digits stand apart, so that `34F` and `age_34` name their labels.
_TOKEN = rf"\d+|{UNSPACED_PATTERN}|[\p{{L}}\p{{M}}'’--{UNSPACED_PATTERN}]+"


class Mentions(NamedTuple):
    """Authors as `row` and `label`, and for each `row` and `label` its `count` in the text."""

    authors: pl.DataFrame
    counts: pl.DataFrame

    def lead(self) -> float:
        """The part who name their own label more often than another's, less the opposite part."""
        rivals = pl.concat(
            self.authors.with_columns(rival=pl.col("label").shuffle(seed)) for seed in range(RIVALS)
        ).filter(pl.col("rival") != pl.col("label"))
        own, other = (
            rivals.select("row", label=name)
            .join(self.counts, ["row", "label"], "left", maintain_order="left")["count"]
            .fill_null(0)
            .to_numpy()
            for name in ("label", "rival")
        )
        return float(np.mean(own > other) - np.mean(own < other)) if rivals.height else 0.0

    def by_class(self) -> pl.DataFrame:
        """For each `label` of enough authors, the part `inside` and `outside` it who name it."""
        naming = self.counts.join(self.authors.rename({"label": "own"}), "row").group_by("label")
        inside = pl.col("label") == pl.col("own")
        size, others = pl.col("size"), self.authors.height - pl.col("size")
        return (
            naming.agg(inside=inside.sum(), outside=(~inside).sum())
            .join(self.authors.group_by("label").len("size"), "label")
            .filter(pl.min_horizontal(size, others) >= FEWEST_AUTHORS)
            .select("label", pl.col("inside") / size, pl.col("outside") / others)
        )

    def evidence(self) -> str | None:
        if self.authors.height >= FEWEST_AUTHORS and self.lead() >= LEAST_LEAD:
            naming = self.authors.join(self.counts, ["row", "label"]).height
            return f"{naming / self.authors.height:.0%} of the authors name their own"
        named = self.by_class().filter(
            pl.col("inside") >= LEAST_IN_CLASS, pl.col("outside") <= MOST_OUTSIDE_CLASS
        )
        if named.height:
            return f"nearly all with {listing(named['label'].sort())} name it, and few others do"
        return None


def written_labels(corpus: Corpus) -> Iterator[Finding]:
    for target in corpus.targets.values() if corpus.rates is None else ():
        if evidence := next(filter(None, map(Mentions.evidence, mentions(corpus, target))), None):
            yield Finding(
                "label-in-text",
                f"{target.name} is written out in the text: {evidence}. A model can score well by "
                "reading it, and will fail on texts that do not give it away.",
                "Remove it from the texts. If an export joined several columns, keep only the one "
                "that the authors wrote.",
                target=target.name,
            )


def mentions(corpus: Corpus, target: Target) -> list[Mentions]:
    """In a sample of the authors, for each way of spelling the labels that occurs."""
    usable = np.flatnonzero(target.known & (corpus.sizes > 0))
    if not len(usable):
        return []
    rows = np.sort(np.random.default_rng(0).permutation(usable)[:SAMPLE_AUTHORS])
    sample, own = corpus.take(rows), target.take(rows).labels()
    labels = [format_number(one) if isinstance(one, float) else str(one) for one in own]
    authors = pl.DataFrame({"label": labels}).with_row_index("row")
    names = _names(sample, target, labels)
    found = _tokens("text").str.extract_many(names["name"].unique().implode(), overlapping=True)
    parts = []
    for part in slices_by_size(sample.sizes, _CHARACTERS_AT_A_TIME):
        texts = pl.Series("text", sample.take(np.arange(part.start, part.stop)).texts())
        named = authors[part].with_columns(texts).select("row", name=found).explode("name")
        parts.append(named.group_by("row", "name").len("count"))
    counts = (
        pl.concat(parts).join(names, "name").group_by("way", "row", "label").agg(pl.sum("count"))
    )
    return [Mentions(authors, one) for one in counts.sort("way").partition_by("way")]


def _names(sample: Corpus, target: Target, labels: list[str]) -> pl.DataFrame:
    """Each `label`'s `name` in each `way` of spelling, also as it was before any map."""
    pairs = {(label, label) for label in labels}
    if (key := column_key(target.name)) in sample.label_names:
        column = sample.label_names.index(key)
        pairs |= set(zip(labels, (row[column] or "" for row in sample.label_rows()), strict=True))
    names = [(label, *way) for label, written in pairs for way in enumerate(_spellings(written))]
    table = pl.DataFrame(names, ["label", "way", "name"], orient="row")
    return table.with_columns(_tokens("name")).filter(pl.col("name") != "  ").unique()


def _spellings(label: str) -> list[str]:
    if (number := to_number(label)) is None:
        return [label, *_SYNONYMS.get(label, [])]
    return [label, f"{number:.1f}", f"{number:.2f}", f"{number:,}".removesuffix(".0")]


def _tokens(column: str) -> pl.Expr:
    """The words and numbers in lower case, with a blank on both sides of each."""
    tokens = pl.col(column).str.to_lowercase().str.extract_all(_TOKEN).list.join(" ")
    return pl.concat_str(pl.lit(" "), tokens, pl.lit(" ")).alias(column)
