"""How often `shares` answers, and how often its interval then holds the truth.

Usage: shares.py [undrifted] [drifted] [reused] [skewed] [--seeds N]
"""

import argparse
import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
import populations

import sociolect
from sociolect.corpus import Target
from sociolect.profiler.monolingual import MonolingualModel, RawScores
from sociolect.stats.prediction_powered.estimator import Sampling
from sociolect.stats.prediction_powered.imputation import impute
from sociolect.stats.prediction_powered.means import means

MOST_SAMPLED = 1000


def read(posts: pl.DataFrame, target: str) -> sociolect.Corpus:
    corpus = sociolect.read_corpus(posts.select("author", "text", target), targets=target)
    return corpus.take(np.flatnonzero(corpus.targets[target].known & (corpus.sizes > 0)))


def score_once(model: sociolect.Profiler, corpus: sociolect.Corpus) -> None:
    """An author's scores do not depend on the others, so samples can share them."""
    raw = SCORE(model.models[None], corpus)
    row_of = {author: row for row, author in enumerate(corpus.authors)}

    def look_up(_: MonolingualModel, part: sociolect.Corpus) -> RawScores:
        rows = [row_of[author] for author in part.authors]
        scores = {name: own[rows] for name, own in raw.scores.items()}
        return RawScores(scores, raw.sizes[rows], raw.unfamiliar[rows])

    MonolingualModel.score = look_up


SCORE = MonolingualModel.score


def skewed_samples(values: np.ndarray, label: int, shares: list[float], random) -> Iterator:
    members, rest = np.flatnonzero(values == label), np.flatnonzero(values != label)
    for share in shares:
        size = int(min(MOST_SAMPLED, len(members) / share, len(rest) / (1 - share)))
        count = round(share * size)
        parts = random.permutation(members)[:count], random.permutation(rest)[: size - count]
        yield np.sort(np.concatenate(parts)), count / size


def answers(splits: Iterator[populations.Split], shares: list[float], seed: int) -> Iterator[dict]:
    random, trained_on = np.random.default_rng(seed), None
    for kind, name, target, training, tables in splits:
        if trained_on is None or trained_on[0] is not training or trained_on[1] != target:
            model = sociolect.Profiler(seed=seed).fit(read(training, target))
            trained_on = training, target
        languages = [replace(model.models[None], word_use=None)]
        unchecked = sociolect.Profiler.of(replace(model.fitted, languages=languages))
        for title, table in tables.items():
            corpus = read(table, target)
            labels = corpus.targets[target]
            label = int(random.integers(len(labels.classes)))
            score_once(model, corpus)
            for rows, truth in skewed_samples(labels.values, label, shares, random):
                found = {"kind": kind, "corpus": name, "population": title, "target": target}
                for prefix, one in ("", model), ("unchecked ", unchecked):
                    row = sociolect.shares(one, corpus.take(rows)).row(label, named=True)
                    found |= {prefix + key: row[key] for key in ("share", "low", "high")}
                yield found | {"truth": truth, "authors": len(rows)}


def summary(rows: list[dict], *keys: str) -> pl.DataFrame:
    """`unchecked` is the same model without its test for drift."""
    truth, width = pl.col("truth"), pl.col("high") - pl.col("low")
    covered, unchecked = (truth.is_between(f"{p}low", f"{p}high") for p in ("", "unchecked "))
    unchecked_width = (pl.col("unchecked high") - pl.col("unchecked low")).filter(width >= 0)
    figures = {
        "samples": pl.len(),
        "answered": width.is_not_null().mean(),
        "covered": covered.mean(),
        "missed": (~covered).fill_null(False).mean(),
        "missed unchecked": (~unchecked).fill_null(False).mean(),
        "error": (pl.col("share") - truth).abs().mean(),
        "width": width.mean(),
        "widening": width.mean() / unchecked_width.mean(),
    }
    table = pl.DataFrame(rows, infer_schema_length=None)
    parts = table.group_by(keys, maintain_order=True).agg(**figures)
    return pl.concat([parts, table.select(**figures)], how="diagonal")


def undrifted(seeds: range) -> None:
    shares = [0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9]
    rows = [row for seed in seeds for row in answers(populations.undrifted(seed), shares, seed)]
    print(summary(rows, "corpus", "target"))


def drifted(seeds: range) -> None:
    rows = [row for s in seeds for row in answers(populations.drifted(s), [0.2, 0.5, 0.8], s)]
    print(summary(rows, "kind"))


def reused(seeds: range) -> None:
    """150 random labels, of which a part also trained the model, with 150 other authors' labels."""
    rows = []
    for name, target in (
        ("studies/worry", "gender"),
        ("studies/worry", "age"),
        ("studies/chat", "gender"),
    ):
        outside, inside = populations.halves(populations.posts(name), 0)
        corpus, spare = read(inside, target), outside["author"].unique().sort()
        truth, known = corpus.targets[target], inside.select("author", target).unique()
        for draw in range(10 * len(seeds)):
            random = np.random.default_rng(draw)
            labelled = random.permutation(corpus.authors)[:150].tolist()
            for part in 0, 0.1, 0.3, 1:
                count = round(150 * part)
                trained = labelled[:count] + random.permutation(spare)[: 150 - count].tolist()
                training = populations.posts(name).filter(pl.col("author").is_in(trained))
                MonolingualModel.score = SCORE
                model = sociolect.Profiler(group="none").fit(read(training, target))
                labels = known.filter(pl.col("author").is_in(labelled))
                low, high = sociolect.shares(model, corpus, labels=labels)["low", "high"].row(-1)
                rows.append((target, part, low <= truth.values.mean() <= high, high - low))
    table = pl.DataFrame(rows, ["target", "reused", "covered", "width"], orient="row")
    print(table.group_by("target", "reused", maintain_order=True).mean())


def interval_of_mean(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    target, everyone = Target("number", (), values), np.arange(len(values))
    sampling = Sampling(rows, np.ones(len(rows)), everyone)
    imputation = impute(target, np.zeros((len(values), 1)), sampling)
    return means(target, imputation, sampling, everyone).intervals[0, 1:]


def skewed(seeds: range) -> None:
    """The mean of a log-normal number, or of a real word count, with a model that knows nothing."""
    random = np.random.default_rng(0)
    lengths = read(populations.posts("blogs"), "gender").sizes.astype(float)
    numbers = {f"log-normal {s}": random.lognormal(0, s, 5000) for s in (0.01, 0.7, 1, 1.5)}
    for name, values in (numbers | {"blog lengths": lengths}).items():
        cells = []
        for count in 30, 100, 300:
            samples = (random.permutation(len(values))[:count] for _ in range(1000 * len(seeds)))
            ends = np.array([interval_of_mean(values, rows) for rows in samples])
            covered = (ends[:, 0] <= values.mean()) & (values.mean() <= ends[:, 1])
            cells.append(f"{covered.mean():.3f} with {count} labels")
        print(f"{name}: {', '.join(cells)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (undrifted, drifted, reused, skewed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    pl.Config(
        float_precision=3, tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, tbl_formatting="NOTHING"
    )
    for part in arguments.parts:
        parts[part](range(arguments.first_seed, arguments.first_seed + arguments.seeds))
