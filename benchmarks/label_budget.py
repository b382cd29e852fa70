"""Intervals from a budget of labels: coverage, width, the labels needed, and a million authors.

Usage: label_budget.py [coverage] [width] [peer] [needed] [million] [--draws N] [--trained N]
                       [--folder DIR]

A draw's cross-fitted predictions (see budget_draws.py) serve every part, and are kept in the
folder. Draws beyond those that are `--trained` use a ready model: one fixed set of such
predictions. Every draw is also estimated with a useless model, which is that set shuffled.
"""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from budget_draws import CORPORA, Draw, Pool
from harness import SOCIOLECT, data, in_fresh_process, run

import sociolect
from sociolect.analysis.study.formula import Formula
from sociolect.analysis.study.regression import RegressionProblem
from sociolect.profiler.sources import sources_for
from sociolect.stats.prediction_powered import glm, planning
from sociolect.stats.prediction_powered.estimator import Sampling
from sociolect.stats.prediction_powered.imputation import impute
from sociolect.stats.prediction_powered.means import difference, means

# The first of each has a label for its outcome, which is all that ppi-python can do.
FORMULAS = {
    "pan17/en": ["gender ~ log(length) + I(variety == 'ireland')", "log(length) ~ gender"],
    "studies/worry.csv": ["age ~ worry + log(length)", "worry ~ gender * age"],
    "studies/chat.csv": ["extroverted ~ age", "I(age > 35) ~ gender + extroverted"],
    "studies/learners.csv": ["I(l1 == 'english') ~ gender + log(length)", "log(length) ~ l1"],
}
PEER_DRAWS = 40

pool_of = cache(Pool)


def draws(name: str, labels: int, is_weighted: bool = False) -> Iterator[Draw]:
    return pool_of(name).draws(OPTIONS.draws, labels, is_weighted, OPTIONS.folder, OPTIONS.trained)


def cross_fitted(name: str, labels: int) -> Iterator[Draw]:
    return (draw for draw in draws(name, labels) if draw.predictions)


def shares(pool: Pool, name: str, draw: Draw, predictions: dict, parts: list | None = None) -> list:
    target = pool.columns[name]
    imputation = impute(target, predictions[name], draw.sampling)
    parts = parts or [np.arange(len(pool.corpus))]
    return [means(target, imputation, draw.sampling, authors) for authors in parts]


def problem_of(
    pool: Pool, formula: Formula, authors: np.ndarray, sampling: Sampling
) -> RegressionProblem:
    labels, covariates = [], []
    for name in formula.variables:
        target = pool.columns[name].take(authors)
        if name in pool.corpus.targets:
            target.values[np.setdiff1d(np.arange(len(authors)), sampling.labelled)] = np.nan
        (labels if name in pool.corpus.targets else covariates).append(target)
    return RegressionProblem(formula, labels, covariates, sampling)


@cache
def population(name: str, text: str) -> tuple[Formula, glm.Chunk, np.ndarray]:
    """The formula, everyone's true variables, and the coefficients among them."""
    everyone, formula = np.arange(len(pool_of(name).corpus)), Formula(text)
    problem = problem_of(
        pool_of(name), formula, everyone, Sampling(everyone, everyone * 0 + 1.0, everyone)
    )
    fit = glm.fit([problem.truth], bool(problem.design.event), np.zeros(len(problem.design.terms)))
    return formula, problem.truth, fit.coefficients


def intervals(name: str, draw: Draw, models: dict[str, dict]) -> Iterator[tuple]:
    """The command, the model, what is estimated, the truth, and both intervals."""
    pool = pool_of(name)
    parts = [np.arange(len(pool.corpus)), *(np.flatnonzero(pool.strata == one) for one in (0, 1))]
    for target, (model, predictions) in product(pool.corpus.targets.values(), models.items()):
        whole, short, long = shares(pool, target.name, draw, predictions, parts)
        truths = [target.columns()[authors].mean(axis=0) for authors in parts]
        for row in range(len(target.classes) == 2, len(truths[0])):
            what, ends = f"{target.name} {row}", whole.intervals[row, 1:]
            yield "shares", model, what, truths[0][row], *ends, *whole.labels_only[row, 1:]
            gap = truths[2][row] - truths[1][row]
            yield "differences", model, what, gap, *difference(long, short)[row, 1:], None, None
    for text in FORMULAS[name]:
        formula, _, truths = population(name, text)
        try:
            problem = problem_of(pool, formula, draw.resampled, draw.resampling)
        except sociolect.SociolectError:
            yield from (("regress", model, text, *[None] * 5) for model in models)
            continue
        for model, predictions in models.items():
            found = problem.infer({key: own[draw.resampled] for key, own in predictions.items()})
            ends = np.hstack(
                [found.powered.intervals()[:, 1:], found.labels_only.intervals()[:, 1:]]
            )
            for term, truth, own in zip(problem.design.terms, truths, ends, strict=True):
                yield "regress", model, f"{text}: {term}", truth, *own


def coverage() -> None:
    rows = []
    for name in CORPORA:
        ready = next(pool_of(name).draws(1, 300, False, OPTIONS.folder, 1)).predictions
        shuffled = np.random.default_rng(0).permutation(len(pool_of(name).corpus))
        useless = {key: own[shuffled] for key, own in ready.items()}
        for labels, is_weighted in product((100, 300), (False, True)):
            for number, draw in enumerate(draws(name, labels, is_weighted)):
                real = {"cross-fitted": draw.predictions} if draw.predictions else {"ready": ready}
                models = real | {"useless": useless}
                key = name, labels, is_weighted, number
                rows += [(*key, *row) for row in intervals(name, draw, models)]
    names = "corpus labels weighted draw command model what truth low high plain_low plain_high"
    table = pl.DataFrame(rows, names.split(), orient="row", infer_schema_length=None)
    table = table.fill_nan(None)
    table.write_parquet(OPTIONS.folder / "coverage.parquet")
    show_coverage(table)


def show_coverage(table: pl.DataFrame) -> None:
    width = (pl.col("high") - pl.col("low")) / (pl.col("plain_high") - pl.col("plain_low"))
    figures = {
        "draws": pl.struct("corpus", "labels", "weighted", "draw").n_unique(),
        "refused": pl.col("low").is_null().mean(),
        "covered": pl.col("truth").is_between("low", "high").mean(),
        "labels only": pl.col("truth").is_between("plain_low", "plain_high").mean(),
        "width": width.mean(),
        "widest": width.max(),
    }
    for keys in ["command", "labels", "weighted", "model"], ["command", "corpus", "labels"]:
        print(table.group_by(keys).agg(**figures).sort(keys))
    is_useless = (pl.col("model") == "useless").alias("useless")
    cells = table.group_by("command", "corpus", "labels", "weighted", is_useless).agg(**figures)
    print(f"{(cells['covered'] < 0.93).sum()} of {cells.height} cells are below 93%. The lowest:")
    print(cells.sort("covered").head(12))


def width() -> None:
    """For gender on pan17/en from 300 labels, how many labels alone would be as narrow."""
    blogs = OPTIONS.folder / "blogs.sociolect"
    if not blogs.exists():
        sociolect.train(data("blogs"), blogs, targets="gender")
    pools = {
        "alone": pool_of("pan17/en"),
        "blogs": Pool("pan17/en", sources_for(["stack"], blogs, "cpu")),
    }
    for title, pool in pools.items():
        own = pool.draws(OPTIONS.draws, 300, False, OPTIONS.folder, OPTIONS.trained)
        found = [shares(pool, "gender", one, one.predictions)[0] for one in own if one.predictions]
        mean = np.mean([np.ptp(one.intervals[0]) for one in found])
        ratio = mean / np.mean([np.ptp(one.labels_only[0]) for one in found])
        worth = 1 / (ratio**2 * (1 / 300 - 1 / len(pool.corpus)) + 1 / len(pool.corpus))
        print(
            f"{title}, {len(found)} draws: {mean:.4f} wide, as {worth:.0f} labels alone in this "
            f"corpus, and {300 / ratio**2:.0f} in a very large one"
        )


def peer() -> None:
    """Our width over that of ppi-python, from the same labels and cross-fitted predictions."""
    from ppi_py import ppi_logistic_ci, ppi_mean_ci, ppi_ols_ci

    rows = []
    for name, labels in product(CORPORA, (100, 300)):
        pool, label = pool_of(name), Formula(FORMULAS[name][0]).variables[0]
        formula, everyone, truths = population(name, FORMULAS[name][0])
        outcome, columns = everyone.outcome[0], pool.columns[label].columns()
        column = np.abs(columns - outcome[:, None]).sum(axis=0).argmin()
        for _, draw in zip(range(PEER_DRAWS), cross_fitted(name, labels), strict=False):
            guess, known = draw.predictions[label][:, column].astype(float), draw.sampling.labelled
            theirs = ppi_mean_ci(outcome[known], guess[known], np.delete(guess, known), 0.05)
            ours = shares(pool, label, draw, draw.predictions)[0].intervals[column]
            rows.append(("shares", name, labels, np.ptp(ours), np.ptp(theirs), None, None))
            problem = problem_of(pool, formula, draw.resampled, draw.resampling)
            ours = problem.infer(
                {label: draw.predictions[label][draw.resampled]}
            ).powered.intervals()
            known = draw.resampled[draw.resampling.labelled]
            others, design = np.delete(draw.resampled, draw.resampling.labelled), everyone.design[0]
            lows, highs = (ppi_logistic_ci if problem.design.event else ppi_ols_ci)(
                design[known], outcome[known], guess[known], design[others], guess[others], 0.05
            )
            for (_, low, high), ends, truth in zip(
                ours, zip(lows, highs, strict=True), truths, strict=True
            ):
                covered = float(low <= truth <= high), float(ends[0] <= truth <= ends[1])
                rows.append(("regress", name, labels, high - low, ends[1] - ends[0], *covered))
    names = ["command", "corpus", "labels", "ours", "theirs", "we cover", "they cover"]
    table = pl.DataFrame(rows, names, orient="row", infer_schema_length=None)
    figures = (pl.col("ours") / pl.col("theirs")).log().mean().exp(), pl.col("^.*cover$").mean()
    for keys in names[:3], ["command", "labels"]:
        print(table.group_by(keys).agg(*figures).sort(keys))


def needed() -> None:
    """Pilots of 100 foretell the labels for the width that 300 labels really give."""
    for name in CORPORA:
        pool = pool_of(name)
        for target in pool.corpus.targets:
            found = {
                n: [shares(pool, target, one, one.predictions)[0] for one in cross_fitted(name, n)]
                for n in (100, 300)
            }
            margin = np.mean([np.ptp(one.intervals[0]) / 2 for one in found[300]])
            arguments = len(pool.corpus), margin, planning.LEARNING
            told, low, high = np.array(
                [planning.labels_needed(p, *arguments)[0] for p in found[100]]
            ).T
            print(
                f"{name} {target}, {len(told)} pilots: median {np.median(told):.0f} for 300, "
                f"{np.mean(np.abs(told / 300 - 1) <= 0.25):.0%} within 25%, the range holds 300 "
                f"in {np.mean((low <= 300) & (high >= 300)):.0%}"
            )


def write_million(folder: Path) -> None:
    """Authors of one tweet, with a made-up outcome that follows their gender."""
    corpus, count = sociolect.read_corpus(data("pan17/en")), 1_000_000
    labels = {name: corpus.targets[name].labels() for name in ("gender", "variety")}
    posts = corpus.documents.select("author", "text")
    posts = posts.join(pl.DataFrame({"author": corpus.authors, **labels}), "author")
    noise = pl.Series(np.random.default_rng(0).normal(size=count))
    posts = posts.sample(count, with_replacement=True, seed=0).with_columns(
        author=pl.format("user{}", pl.int_range(count)),
        outcome=(0.5 * (pl.col("gender") == "male") + noise).round(3),
    )
    posts.drop("gender").write_csv(folder / "million.csv")
    posts.select("author", "gender").sample(1000, seed=0).write_csv(folder / "thousand.csv")


def million() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        in_fresh_process(write_million, folder)
        files = [
            folder / "million.csv",
            "--labels",
            folder / "thousand.csv",
            "-o",
            folder / "out.csv",
        ]
        cost = run([*SOCIOLECT, "regress", files[0], "outcome ~ gender + variety", *files[1:]])
        print(f"regress on a million authors and 1,000 labels: {cost}")
        print(pl.read_csv(folder / "out.csv"))


if __name__ == "__main__":
    # A child's peak memory counts its parent's, so the million come first.
    parts = {part.__name__: part for part in (million, coverage, width, peer, needed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--trained", type=int, default=200, help="draws to cross-fit")
    parser.add_argument("--folder", type=Path, help="where to keep the predictions")
    OPTIONS = parser.parse_args()
    logging.disable(logging.WARNING)
    pl.Config(
        float_precision=3, tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, tbl_formatting="NOTHING"
    )
    with tempfile.TemporaryDirectory() as scratch:
        OPTIONS.folder = OPTIONS.folder or Path(scratch)
        for part in OPTIONS.parts:
            parts[part]()
