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
from sociolect.io.predictions import read_predictions
from sociolect.stats.formulas import MeasureFormula, joint_accuracy, rmse
from sociolect.stats.intervals import Bootstrap, Interval, percentile_interval
from sociolect.stats.measures import JOINT

Key = tuple[str, str]  # target and measure

_JOINT_ACCURACY = JOINT, "joint accuracy"
_AGES_OF_2013 = {"10s", "20s", "30s"}
_AGES_OF_2014 = {"18-24", "25-34", "35-49", "50-64", "65-xx"}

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


def score(predictions: Any, corpus: Corpus) -> pl.DataFrame:
    """Score a table of predictions, or a folder of PAN answers, against a corpus's labels.

    An author with no answer is wrong; for a number, by as much as the range of the labels allows,
    but for PAN 2015's traits, where its scorer adds no error.
    With several languages, the rows of the language "all" are the means over them.
    """
    answers = read_predictions(predictions)
    targets = _targets(answers, corpus)
    answers = _in_order_of(corpus, answers)
    is_2015 = corpus.edition == "pan15" or set(TRAITS) <= set(corpus.targets)
    outcomes = {one.name: _outcomes(one, answers[column_key(one.name)], is_2015) for one in targets}
    complete, spoken = set(corpus.targets) <= set(outcomes), _languages(corpus)
    scores = {}
    for seed, language in enumerate(sorted(set(spoken), key=str)):
        own = np.flatnonzero(spoken == language)
        own_outcomes = {name: values[own] for name, values in outcomes.items()}
        formulas = _formulas([target.take(own) for target in targets], own_outcomes, complete)
        scores[language] = _scores(formulas, len(own), seed)
        scores[language] |= _global(scores[language], len(own)) if complete else {}
    if len(scores) > 1:
        scores["all"] = _means(list(scores.values()))
    rankings = _rankings(targets, set(corpus.genres)) if complete and not is_2015 else {}
    rows = [
        (language, *key, *one.interval, one.authors)
        for language, own_scores in scores.items()
        for key, one in (own_scores | _ranked(own_scores, rankings)).items()
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def _in_order_of(corpus: Corpus, answers: pl.DataFrame) -> pl.DataFrame:
    answered = int(answers["author"].is_in(corpus.authors).sum())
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


def _languages(corpus: Corpus) -> NDArray[np.object_]:
    """An author who is only in the truth file has no language, and counts with the others."""
    stated = set(corpus.languages) - {None}
    return np.array([*stated] * len(corpus) if len(stated) == 1 else corpus.languages, object)


def _scores(formulas: dict[Key, MeasureFormula], authors: int, seed: int) -> dict[Key, Score]:
    bootstrap = Bootstrap(np.arange(authors), seed)
    return {
        key: Score(one.interval(bootstrap), one.authors, one.draws(bootstrap))
        for key, one in formulas.items()
    }


def _means(languages: list[dict[Key, Score]]) -> dict[Key, Score]:
    means = {}
    for key in dict.fromkeys(key for scores in languages for key in scores):
        having = [scores[key] for scores in languages if key in scores]
        means[key] = _mean(having, sum(one.authors for one in having))
    return means


def _mean(scores: list[Score], authors: int) -> Score:
    draws = np.mean([one.draws for one in scores], axis=0)
    return scores[0] if len(scores) == 1 else Score(percentile_interval(draws), authors, draws)


def _targets(answers: pl.DataFrame, corpus: Corpus) -> list[Target]:
    known = {column_key(name): target for name, target in corpus.targets.items()}
    for name in set(answers.columns) - {"author", *known}:
        with suppress(SociolectError):  # Predictions may have columns that the corpus lacks.
            known[name] = corpus.target(name)
    # PAN 2015's Italian and Dutch have a field for age, and no ages.
    known = {name: target for name, target in known.items() if target.known.any()}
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


def _outcomes(target: Target, answers: pl.Series, is_2015: bool) -> Floats:
    """Each author's hit (1 or 0) or error; NaN where there is no label."""
    is_free = is_2015 and target.is_numeric and target.name in TRAITS
    if blank := int((answers.is_null().to_numpy() & target.known).sum()):
        free = "no error, as in PAN 2015's scorer, so the RMSE is too low"
        counts = free if is_free else "wrong"
        log.warning(f"No {target.name} for {counted(blank, 'author')}: counted as {counts}.")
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
    return np.where(np.isnan(said), worst * (not is_free), said - target.values)


def _formulas(
    targets: list[Target], outcomes: dict[str, NDArray], joint: bool
) -> dict[Key, MeasureFormula]:
    formulas = {}
    for target in (target for target in targets if target.known.any()):
        if target.is_numeric:
            formulas[target.name, "RMSE"] = rmse(outcomes[target.name])
        else:
            formulas[target.name, "accuracy"] = MeasureFormula(
                outcomes[target.name], is_proportion=True
            )
    hits = [formula.quantities for formula in formulas.values() if formula.is_proportion]
    if joint and len(hits) > 1 and not np.isnan(joint_accuracy(hits).quantities).all():
        formulas[_JOINT_ACCURACY] = joint_accuracy(hits)
    return formulas


def _global(scores: dict[Key, Score], authors: int) -> dict[Key, Score]:
    """PAN 2015's measure. In a language without ages, the accuracy for gender is the joint one."""
    joint = scores.get(_JOINT_ACCURACY, scores.get(("gender", "accuracy")))
    if joint is None or any((trait, "RMSE") not in scores for trait in TRAITS):
        return {}
    error = _mean([scores[trait, "RMSE"] for trait in TRAITS], authors)
    draws = (1 - error.draws + joint.draws) / 2
    overall = Score(percentile_interval(draws), authors, draws)
    return {("traits", "RMSE"): error, ("overall", "global"): overall}


def _rankings(targets: list[Target], genres: set[str]) -> dict[str, list[Key]]:
    """The rankings of the editions with these labels, each as the measures that it averages."""
    classes = {target.name: set(target.classes) for target in targets if not target.is_numeric}
    accuracies = [(name, "accuracy") for name in classes]
    if classes.keys() == {"type", "gender"} and classes["type"] <= {"bot", "human"}:
        return {"ranking": accuracies}
    with_joint = [*accuracies, _JOINT_ACCURACY]
    if classes.keys() == {"gender", "age"} and classes["age"] <= _AGES_OF_2013:
        return {"ranking": [_JOINT_ACCURACY]}
    # These two have the same labels and XML. Only 2016 trained on tweets alone.
    if classes.keys() == {"gender", "age"} and classes["age"] <= _AGES_OF_2014:
        if genres == {"twitter"}:
            return {"ranking": with_joint, "ranking 2014": [_JOINT_ACCURACY]}
        return {"ranking": [_JOINT_ACCURACY], "ranking 2016": with_joint}
    return {"ranking": with_joint}


def _ranked(scores: dict[Key, Score], rankings: dict[str, list[Key]]) -> dict[Key, Score]:
    """Over several languages, each measure is averaged first, since some may lack a target."""
    parts = {
        name: [scores[key] for key in keys]
        for name, keys in rankings.items()
        if scores.keys() >= set(keys)
    }
    return {
        ("overall", name): _mean(own, max(one.authors for one in own))
        for name, own in parts.items()
    }
