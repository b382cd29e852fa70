"""PAN's official measures for finished predictions, with 95% intervals."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.corpus import Corpus, Target
from sociolect.corpus.columns import TRAITS, column_key
from sociolect.corpus.labels.spelling import to_number
from sociolect.io import read_corpus
from sociolect.io.predictions import read_predictions
from sociolect.stats.formulas import Formula, joint_accuracy, rmse
from sociolect.stats.intervals import Bootstrap, Interval, percentile_interval
from sociolect.stats.measures import JOINT

Key = tuple[str, str]  # target and measure
Draws = dict[Key, Floats]

_SCHEMA = {
    "language": str,
    "target": str,
    "measure": str,
    "value": float,
    "low": float,
    "high": float,
    "authors": int,
}


class Score(NamedTuple):
    interval: Interval
    authors: int
    draws: Floats


def score(predictions: Any, corpus: Any) -> pl.DataFrame:
    """Score a table of predictions, or a folder of PAN answers, against a corpus's labels.

    An author with no answer is wrong; for a number, by as much as the range of the labels allows.
    With several languages, the rows of the language "all" are the means over them.
    """
    answers, corpus = read_predictions(predictions), read_corpus(corpus, scoring=True)
    targets = _targets(answers, corpus)
    answers = _in_order_of(corpus, answers)
    outcomes = {one.name: _outcomes(one, answers[column_key(one.name)]) for one in targets}
    complete, spoken = set(corpus.targets) <= set(outcomes), np.array(corpus.languages, object)
    scores = {}
    for seed, language in enumerate(sorted(set(spoken), key=str)):
        own = np.flatnonzero(spoken == language)
        own_outcomes = {name: values[own] for name, values in outcomes.items()}
        formulas = _formulas([target.take(own) for target in targets], own_outcomes, complete)
        scores[language] = _scores(formulas, len(own), seed, complete)
    if len(scores) > 1:
        scores["all"] = _means(list(scores.values()))
    rows = [
        (language, *key, *one.interval, one.authors)
        for language, own_scores in scores.items()
        for key, one in own_scores.items()
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def _in_order_of(corpus: Corpus, answers: pl.DataFrame) -> pl.DataFrame:
    answered = int(np.isin(corpus.authors, answers["author"].to_list()).sum())
    if not answered:
        raise SociolectError(
            f"No predicted author is in {corpus.name}: the ids are like "
            f"{listing(answers['author'], 1)} and {listing(corpus.authors, 1)}. "
            "Give the corpus that was predicted."
        )
    if answered < answers.height:
        log.warning(f"No label for {counted(answers.height - answered, 'predicted author')}.")
    authors = pl.DataFrame({"author": corpus.authors})
    return authors.join(answers, "author", "left", maintain_order="left")


def _scores(formulas: dict[Key, Formula], authors: int, seed: int, rank: bool) -> dict[Key, Score]:
    bootstrap = Bootstrap(np.arange(authors), seed)
    scores = {
        key: Score(one.interval(bootstrap), one.authors, one.draws(bootstrap))
        for key, one in formulas.items()
    }
    rankings = _rankings({key: one.draws for key, one in scores.items()}) if rank else {}
    return scores | {key: Score(percentile_interval(d), authors, d) for key, d in rankings.items()}


def _means(languages: list[dict[Key, Score]]) -> dict[Key, Score]:
    means = {}
    for key in dict.fromkeys(key for scores in languages for key in scores):
        having = [scores[key] for scores in languages if key in scores]
        draws = np.mean([one.draws for one in having], axis=0)
        means[key] = Score(percentile_interval(draws), sum(one.authors for one in having), draws)
    return means


def _targets(answers: pl.DataFrame, corpus: Corpus) -> list[Target]:
    known = {column_key(name): target for name, target in corpus.targets.items()}
    for name in set(answers.columns) - {"author", *known}:
        with suppress(SociolectError):  # Predictions may have columns that the corpus lacks.
            known[name] = corpus.target(name)
    for name in answers.select(pl.col(pl.Categorical)).columns:
        if name in known and known[name].is_numeric:
            known[name] = corpus.target(f"{known[name].name}:class")
    targets = [known[name] for name in answers.columns if name in known]
    if not targets:
        raise SociolectError(
            f"The predictions have {listing(answers.columns[1:]) or 'no answers'}, and "
            f"{corpus.name} has labels for {listing(corpus.targets) or 'none of them'}. Give the "
            f"labels with {option('labels')}."
        )
    if missing := [target.name for name, target in known.items() if name not in answers]:
        log.warning(f"Not predicted: {listing(missing)}. So there is no joint or overall measure.")
    return targets


def _outcomes(target: Target, answers: pl.Series) -> Floats:
    """Each author's hit (1 or 0) or error; NaN where there is no label."""
    if blank := int((answers.is_null().to_numpy() & target.known).sum()):
        log.warning(f"No {target.name} for {counted(blank, 'author')}: counted as wrong.")
    if not target.is_numeric:
        pairs = zip(answers, target.labels(), strict=True)
        hits = [
            str(said).casefold() == str(true).casefold() and said is not None
            for said, true in pairs
        ]
        return np.where(target.known, hits, np.nan)
    said = np.array([to_number(cell or "") for cell in answers], float)
    if (unreadable := answers.filter(np.isnan(said)).drop_nulls()).len():
        raise SociolectError(
            f"{target.name} is a number, but a prediction is {listing(unreadable, 1)}. Give the "
            f"{option('maps')} or {option('targets')} that the model was trained with."
        )
    worst = np.maximum(
        target.values - np.nanmin(target.values), np.nanmax(target.values) - target.values
    )
    return np.where(np.isnan(said), worst, said - target.values)


def _formulas(
    targets: list[Target], outcomes: dict[str, NDArray], joint: bool
) -> dict[Key, Formula]:
    formulas = {}
    for target in (target for target in targets if target.known.any()):
        if target.is_numeric:
            formulas[target.name, "RMSE"] = rmse(outcomes[target.name])
        else:
            formulas[target.name, "accuracy"] = Formula(outcomes[target.name], is_proportion=True)
    hits = [formula.quantities for formula in formulas.values() if formula.is_proportion]
    if joint and len(hits) > 1 and not np.isnan(joint_accuracy(hits).quantities).all():
        formulas[JOINT, "joint accuracy"] = joint_accuracy(hits)
    return formulas


def _rankings(draws: Draws) -> Draws:
    """The measures by which PAN ranked its entries."""
    joint = draws.get((JOINT, "joint accuracy"), draws.get(("gender", "accuracy")))
    if joint is not None and all((trait, "RMSE") in draws for trait in TRAITS):
        error = np.mean([draws[trait, "RMSE"] for trait in TRAITS], axis=0)
        return {("traits", "RMSE"): error, ("overall", "global"): (1 - error + joint) / 2}
    if (JOINT, "joint accuracy") in draws:
        accuracies = [drawn for (_, name), drawn in draws.items() if name.endswith("accuracy")]
        return {("overall", "ranking"): np.mean(accuracies, axis=0)}
    return {}
