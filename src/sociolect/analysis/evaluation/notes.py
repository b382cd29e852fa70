"""What a reader of the scores must know."""

from collections.abc import Iterator, Sequence

import numpy as np

from sociolect._base.arrays import Floats
from sociolect._base.wording import counted, listing
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.evaluation.trials import Trial


def notes_on_scores(result: Evaluation, slices: Sequence[str]) -> Iterator[str]:
    trials = result.trials
    if untested := len(set(result.tested.authors).difference(*(one.authors for one in trials))):
        yield f"{counted(untested, 'author')} not tested: no text, label or model of the language."
    yield from result.links
    if result.plain_trials:
        yield (
            "Linked authors were kept on one side. The plain figure ignores the links, so it "
            "partly measures recognising a person: report the other."
        )
    if result.matched_trials:
        authors, characters = _training_size(trials)
        yield (
            f"Cross-validation tested the same texts, with models that had seen their {result.by} "
            f"in other authors. Both kinds of model were trained on {authors:,.0f} authors on "
            f"average: {characters:,.0f} characters with the {result.by} left out, and "
            f"{_training_size(result.matched_trials)[1]:,.0f} in cross-validation."
        )
    for column in slices:
        if any(_is_divided(trial, column) for trial in trials):
            yield (
                f"{column} varies within authors, so each of its subgroups was predicted from "
                "just the documents with that value. Shorter texts score lower."
            )
    yield from _weak_targets(result.pooled())


def _training_size(trials: Sequence[Trial]) -> Floats:
    """The mean, over the tested texts, of the authors and characters behind their model."""
    return np.vstack([np.array(one.training_sizes)[one.folds] for one in trials]).mean(axis=0)


def _is_divided(trial: Trial, column: str) -> bool:
    texts = sum(len(one.authors) for key, one in trial.slices.items() if key[0] == column)
    return texts > len(trial.authors)


def _weak_targets(result: Evaluation) -> Iterator[str]:
    trials = result.trials
    varied = [key for key in trials[0].key if len({one.key[key] for one in trials}) > 1]
    weak: dict[str, list[str]] = {}
    for row in result.weak_targets().iter_rows(named=True):
        where = listing(row[key] or "no stated language" for key in varied)
        weak.setdefault(where and f" ({where})", []).append(row["target"])
    for where, targets in weak.items():
        yield f"Not shown to beat the baseline{where}: {listing(targets)}."
