"""A method against the tuned rival and the peer on every corpus, and the honesty of its confidence.

Usage: accuracy.py [grid] [folds] [pan15] [genres] [lengths] [--method NAME] [--seed N]

`--corpus NAME` limits `grid` to some corpora. The default's grid with seed 0 is kept in
grid.csv and drawn in the docs; any other goes to the current folder.
"""

import argparse
import logging
from pathlib import Path

import grid
import numpy as np
import peer_scores
import polars as pl
from harness import BLOG_BANDS, data

import sociolect
from sociolect.corpus import Corpus
from sociolect.profiler.predictions import Predictions
from sociolect.stats.folds import assign_folds
from sociolect.stats.intervals import Bootstrap, percentile_interval
from sociolect.stats.measures import measure

MAIN = ["pan17/en", "pan17/es", "pan17/ar", "blogs"]
OTHERS = ["pan14/blogs", "pan14/reviews", "pan14/socialmedia"]
GENRES = {"tweets": ["pan17/en"], "reviews": ["pan14/reviews"], "blogs": ["blogs", "pan14/blogs"]}


def read(name: str) -> Corpus:
    return sociolect.read_corpus(data(name), maps=[BLOG_BANDS] if name == "blogs" else [])


def folds_of(corpus: Corpus, count: int, seed: int) -> np.ndarray:
    return assign_folds(list(corpus.targets.values()), np.arange(len(corpus)), count, seed)


def both_answers(corpus: Corpus, method: str, count: int, seed: int) -> tuple[dict, dict]:
    """Ours and the peer's class index or number for each author, on the same plain folds."""
    (trial,) = sociolect.evaluate(corpus, [method], count, group="none", seed=seed).trials
    ours = {name: np.full(len(corpus), np.nan) for name in corpus.targets}
    for one in trial.of_authors:
        said = one.estimates[:, 0] if one.truth.is_numeric else one.estimates.argmax(axis=1)
        ours[one.truth.name][corpus.sizes > 0] = said
    with_text = corpus.take(np.flatnonzero(corpus.sizes > 0))
    peer = peer_scores.cross_validated(with_text, folds_of(with_text, count, seed))
    return {name: said[corpus.sizes > 0] for name, said in ours.items()}, peer


def hits(corpus: Corpus, answers: dict) -> dict[str, np.ndarray]:
    classes = {name: t.take(corpus.sizes > 0) for name, t in corpus.targets.items() if t.classes}
    right = {name: answers[name] == target.values for name, target in classes.items()}
    return right | {"joint": np.all(list(right.values()), axis=0)}


def curves(method: str, seed: int, names: list[str] | None) -> None:
    results, picture = grid.RESULTS, grid.PICTURE
    if (method, seed) != ("stack", 0):
        results, picture = (Path(f"grid-{method}-{seed}.{kind}") for kind in ("csv", "png"))
    for name in names or grid.CELLS:
        grid.run(name, method, seed, results)
    grid.summarise(results)
    grid.draw(results, picture)


def folds(method: str, seed: int) -> None:
    gains = []
    for name in MAIN + OTHERS:
        corpus = read(name)
        ours, peer = (hits(corpus, one) for one in both_answers(corpus, method, 5, seed))
        difference = 100.0 * ours["joint"] - 100.0 * peer["joint"]
        gain = percentile_interval(Bootstrap(np.arange(len(difference))).draws(difference))
        gains.append(gain.value)
        cells = [f"{key} {ours[key].mean():.4f} (peer {peer[key].mean():.4f})" for key in ours]
        print(f"{name}: {', '.join(cells)}; gain {'{:+.1f} ({:+.1f} to {:+.1f})'.format(*gain)}")
    print(f"mean gain in joint accuracy on {', '.join(MAIN)}: {np.mean(gains[: len(MAIN)]):+.2f}")


def pan15(method: str, seed: int) -> None:
    rows = []
    for language in "en", "es", "it", "nl":
        corpus = read(f"pan15/{language}")
        traits = [target for target in corpus.targets.values() if target.is_numeric]
        row = {"language": language}
        for who, said in zip(("ours", "peer"), both_answers(corpus, method, 10, seed), strict=True):
            error = np.mean([np.sqrt(np.mean((said[t.name] - t.values) ** 2)) for t in traits])
            row[who] = (1 - error + hits(corpus, said)["joint"].mean()) / 2
        result = sociolect.evaluate(corpus, [method], 10, seed=seed)
        table = result.table()
        joint = table.filter(pl.col("measure").str.ends_with("accuracy"))[-1]
        for column, title in ("value", "grouped"), ("baseline", "best constant"):
            row[title] = (
                1 - table.filter(measure="RMSE")[column].mean() + joint[column].item()
            ) / 2
        classes = [one for one in result.trials[0].of_authors if one.truth.classes]
        guessed = np.all(
            [one.guesses.argmax(axis=1) == one.truth.values for one in classes], axis=0
        )
        row["training majority"] = (
            row["best constant"] + (guessed.mean() - joint["baseline"].item()) / 2
        )
        coverage = table.filter(measure="interval coverage")
        rows.append(
            row
            | {
                "coverage, grouped": coverage["value"].mean(),
                "coverage, plain": coverage["plain"].mean(),
            }
        )
    table = pl.DataFrame(rows)
    print("pan15, 10-fold: the global measure, and the coverage of 90% intervals")
    print(pl.concat([table, table.mean().fill_null("mean")]))


def genres(method: str, seed: int) -> None:
    frames = []
    for genre, names in GENRES.items():
        for name in names:
            corpus = sociolect.read_corpus(data(name), targets="gender")
            labels = pl.DataFrame({"author": corpus.authors, "gender": corpus.column("gender")})
            posts = corpus.documents.select("author", "text").join(labels, on="author")
            frames.append(posts.with_columns(genre=pl.lit(genre), lang=pl.lit("en")))
    corpus = sociolect.read_corpus(pl.concat(frames))
    for title, name, adapt in (
        (method, method, False),
        ("adapted", method, True),
        ("ensemble", "ensemble", False),
    ):
        table = sociolect.evaluate(corpus, [name], by="genre", adapt=adapt, seed=seed).table()
        scores = dict(table.filter(measure="accuracy")["split", "value"].rows())
        cells = ", ".join(f"{genre} {value:.4f}" for genre, value in scores.items())
        print(f"gender, genre left out, {title}: {cells}; mean {np.mean([*scores.values()]):.4f}")


def lengths(method: str, seed: int) -> None:
    corpus = read("pan17/en")
    fold_of, posts = folds_of(corpus, 5, seed), corpus.documents.select("author", "text", "lang")
    posts = posts.sample(fraction=1, shuffle=True, seed=seed)
    shortened = {n: sociolect.read_corpus(posts.group_by("author").head(n)) for n in (100, 10, 1)}
    pooled = {n: Predictions.blank([*corpus.targets.values()]) for n in shortened}
    for fold in range(5):
        model = sociolect.Profiler(method, seed=seed).fit(
            corpus.take(np.flatnonzero(fold_of != fold))
        )
        rows = np.flatnonzero(fold_of == fold)
        for count, short in shortened.items():
            pooled[count].paste(rows, model.estimate(short.take(rows)))
    for count, estimates in pooled.items():
        for one in measure(list(estimates.targets.values()), Bootstrap(np.arange(len(corpus)))):
            if one.measure in ("accuracy", "calibration error", "log loss", "Cllr"):
                baseline = "" if np.isnan(one.baseline) else f" (baseline {one.baseline:.3f})"
                print(f"{count} tweets, {one.target}: {one.measure} {one.value:.3f}{baseline}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (folds, pan15, genres, lengths)}
    parts["grid"] = lambda method, seed: curves(method, seed, arguments.corpus)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--method", default="stack")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--corpus", action="append", choices=grid.CELLS)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    pl.Config(float_precision=4, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True)
    for part in arguments.parts:
        parts[part](arguments.method, arguments.seed)
