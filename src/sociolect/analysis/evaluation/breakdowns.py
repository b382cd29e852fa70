"""Closer looks at one trial. Each yields rows for a table."""

from collections.abc import Container, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from sociolect.analysis.evaluation.trials import Trial
from sociolect.corpus.labels.spelling import natural_order
from sociolect.stats.formulas import CONFIDENCE_BINS, confidence_bins
from sociolect.stats.intervals import Bootstrap, percentile_interval
from sociolect.stats.measures import HEADLINE_MEASURES, Measure, TargetPredictions, formulas_of

Records = Iterator[dict[str, Any]]

THRESHOLDS = (0.0, 0.6, 0.7, 0.8, 0.9, 0.95)
_LENGTH_EDGES = (0, 200, 1_000, 5_000, 25_000, np.inf)
_RANGES = 4
_COVERAGE = "interval coverage"


def scores(trial: Trial, seed: int, only: Container[str] | None = None) -> Records:
    """Every measure. Where an author is tested several times, `texts` counts them all."""
    bootstrap, ids = Bootstrap(trial.groups, seed), pl.Series(trial.authors)
    has_repeats = ids.n_unique() < len(ids)
    for (target, name), formula in formulas_of(trial.of_authors, only, trial.folds).items():
        row = Measure(
            target, name, *formula.interval(bootstrap), float(formula.baseline), formula.authors
        )._asdict()
        if has_repeats:
            counts = ~np.isnan(formula.quantities.reshape(len(ids), -1)[:, 0])
            row |= {"authors": ids.filter(counts).n_unique(), "texts": formula.authors}
        yield row


def by_slice(trial: Trial, seed: int) -> Records:
    for column in dict.fromkeys(column for column, _ in trial.slices):
        for value in sorted(
            (key[1] for key in trial.slices if key[0] == column), key=natural_order
        ):
            for row in scores(trial.slices[column, value], seed, HEADLINE_MEASURES):
                yield {"column": column, "slice": value, **row}


def by_length(trial: Trial, seed: int) -> Records:
    """Accuracy or RMSE of the authors and their excerpts, by number of characters."""
    bootstrap = Bootstrap(trial.groups[trial.owners], seed)
    for predictions in trial.predictions.targets.values():
        name = "RMSE" if predictions.truth.is_numeric else "accuracy"
        for low, high in pairwise(_LENGTH_EDGES):
            inside = predictions.only((low <= trial.sizes) & (trial.sizes < high))
            if texts := int(inside.scored.sum()):
                formula = formulas_of([inside], [name])[predictions.truth.name, name]
                yield {
                    "target": predictions.truth.name,
                    "measure": name,
                    "characters": f"{low:,}+" if np.isinf(high) else f"{low:,}-{high - 1:,}",
                    "shortest": low,
                    **formula.interval(bootstrap)._asdict(),
                    "baseline": float(formula.baseline),
                    "texts": texts,
                }


def by_confidence(trial: Trial, seed: int) -> Records:
    """The share of authors answered, and the accuracy on them, at each `--min-confidence`."""
    bootstrap = Bootstrap(trial.groups, seed)
    for predictions in _of_classes(trial):
        for threshold in THRESHOLDS:
            kept = predictions.only(predictions.confidence >= threshold)
            if authors := int(kept.scored.sum()):
                yield {
                    "target": predictions.truth.name,
                    "min_confidence": threshold,
                    "coverage": authors / int(predictions.scored.sum()),
                    **bootstrap.proportion(kept.hits)._asdict(),
                    "authors": authors,
                }


def reliability(trial: Trial, seed: int) -> Records:
    """The accuracy among authors whose confidence lies in each tenth."""
    bootstrap = Bootstrap(trial.groups, seed)
    for predictions in _of_classes(trial):
        for tenth in range(CONFIDENCE_BINS):
            kept = predictions.only(confidence_bins(predictions.confidence) == tenth)
            if authors := int(kept.scored.sum()):
                yield {
                    "target": predictions.truth.name,
                    "confidence": float(kept.confidence[kept.scored].mean()),
                    **bootstrap.proportion(kept.hits)._asdict(),
                    "authors": authors,
                }


def confusion(trial: Trial, seed: int) -> Records:
    """How many authors of each class were given each class."""
    for predictions in _of_classes(trial):
        scored, classes = predictions.take(predictions.scored), predictions.truth.classes
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (scored.truth.values.astype(int), scored.chosen), 1)
        for (true, said), authors in np.ndenumerate(counts):
            pair = {"true": classes[true], "predicted": classes[said]}
            yield {"target": predictions.truth.name, **pair, "authors": int(authors)}


def by_true_value(trial: Trial, seed: int) -> Records:
    """Bias and interval coverage of numbers, in each quarter of the true values."""
    bootstrap = Bootstrap(trial.groups, seed)
    for predictions in trial.of_authors:
        if not (predictions.truth.is_numeric and predictions.scored.any()):
            continue
        values = predictions.truth.values
        cuts = np.quantile(values[predictions.scored], np.arange(1, _RANGES) / _RANGES)
        quarters = np.searchsorted(cuts, values)
        for quarter in np.unique(quarters[predictions.scored]):
            kept = predictions.only(quarters == quarter)
            errors = kept.estimates[:, 0] - values
            coverage = formulas_of([kept], [_COVERAGE])[predictions.truth.name, _COVERAGE]
            for name, interval in (
                ("bias", percentile_interval(bootstrap.draws(errors))),
                (_COVERAGE, coverage.interval(bootstrap)),
            ):
                yield {
                    "target": predictions.truth.name,
                    "from": float(values[kept.scored].min()),
                    "to": float(values[kept.scored].max()),
                    "measure": name,
                    **interval._asdict(),
                    "authors": int(kept.scored.sum()),
                }


def _of_classes(trial: Trial) -> list[TargetPredictions]:
    return [one for one in trial.of_authors if not one.truth.is_numeric and one.scored.any()]
