"""Learn a weighted lexicon, and measure both its accuracy and what it reveals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from sociolect import __version__
from sociolect._base.arrays import Floats, Integers
from sociolect._base.blas import one_blas_thread
from sociolect._base.display import Displayed
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect._base.progress import track
from sociolect._base.wording import listing, option
from sociolect.analysis.lexicon.candidates import MOST_WORDS, Candidate, best_within, candidates
from sociolect.analysis.lexicon.membership import placements, suspicions
from sociolect.corpus import Corpus, Target
from sociolect.links.groups import author_groups
from sociolect.methods import DEFAULT
from sociolect.profiler.calibrating import INNER_FOLDS
from sociolect.profiler.languages import training_routes, with_enough_groups
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.training import datasets_of, train_languages
from sociolect.stats.folds import assign_folds
from sociolect.stats.intervals import Bootstrap, Interval, percentile_interval
from sociolect.stats.measures import Measure, TargetPredictions, measure
from sociolect.text.lexicons.common_words import FEWEST_USERS, common_words
from sociolect.text.lexicons.weighted import INTERCEPT, Terms

_MEASURES = ("accuracy", "AUC", "RMSE", "correlation")
# The standard error of an attack's AUC, times the root of the number of training authors.
_AUC_ERROR = 0.3
# Parts of the way from chance to two such errors below the limit on the membership AUC. The later
# ones are tried in turn if the measured AUC is too high; see benchmarks/lexicons.py.
_AIMS = (0.75, 0.6, 0.45, 0.25, 0.0)


@dataclass(frozen=True, repr=False)
class LearnedLexicon(Displayed):
    """A table of word weights for one target, with its measures.

    Attributes:
        classes: None for a number, which the score estimates. Of two, a positive score means the
            second. More have a `category` each, and the highest score wins.
        table: `term` and `weight`: the `_intercept`, and then the words from the commonest down.
        scores: On held-out authors, for the `method` "lexicon" and for the default.
        membership: The AUC with which its errors tell training authors from held-out ones.
    """

    target: str
    classes: tuple[str, ...]
    words: int
    table: pl.DataFrame
    scores: pl.DataFrame
    membership: Interval
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """JSON values, without the table."""
        membership = pl.DataFrame([self.membership]).fill_nan(None).row(0, named=True)
        return {
            "sociolect": __version__,
            "target": self.target,
            "classes": list(self.classes),
            "words": self.words,
            "scores": self.scores.to_dicts(),
            "membership": membership,
            "notes": self.notes,
        }


def learn_lexicon(corpus: Corpus, limit: float, group: str | None, seed: int) -> LearnedLexicon:
    """`corpus` has one target."""
    recipe, linked = Recipe.of(DEFAULT, None, seed, "auto"), author_groups(corpus, group)
    routes = with_enough_groups(training_routes(corpus), linked.groups, INNER_FOLDS)
    if len(routes) > 1:
        languages = listing(language or "no stated language" for language in routes)
        raise SociolectError(
            f"{corpus.name} has several languages ({languages}), and a lexicon is for one. Give "
            "the authors of one language."
        )
    (rows,) = routes.values()
    own, groups = corpus.take(rows), linked.groups[rows]
    (target,), texts = own.targets.values(), own.texts()
    target = target.without_empty_classes()
    words = common_words(texts, 2 * MOST_WORDS)  # Each fold ranks them anew, by its own authors.
    shares = vstack([part for part, _ in Terms(words).shares(texts)], format="csr")
    labels, folds = target.columns(), assign_folds([target], groups, INNER_FOLDS, seed)
    room = max(limit - 0.5 - 2 * _AUC_ERROR / np.sqrt(len(labels)), 0)
    aims = [0.5 + room * part for part in _AIMS]

    def without(fold: int) -> list[Candidate]:
        return list(candidates(shares[folds != fold], labels[folds != fold], aims[0]))

    with one_blas_thread():
        fitted = thread_map(without, range(-1, INNER_FOLDS))
        whole, *by_fold = track(fitted, "Fitting lexicons", INNER_FOLDS + 1)
    if not all(by_fold):
        raise SociolectError(
            f"{corpus.name} has too few authors for a lexicon: a word must be used by "
            f"{FEWEST_USERS} of them, also when a fifth are held out. Give more authors."
        )
    bootstrap = Bootstrap(groups, seed)
    for aim in aims:
        fits = [best_within(found, aim) for found in by_fold]
        held_out, membership = _cross_validated(fits, shares, labels, folds, bootstrap)
        if membership.value < limit:
            break
    else:
        raise SociolectError(
            f"Even the smallest lexicon of {corpus.name} tells its authors from others with an AUC "
            f"of {membership.value:.2f}. Give more authors, or raise {option('max_membership')}."
        )
    datasets = datasets_of(corpus, routes, linked.groups, recipe.seed)
    (default,) = train_languages(datasets, recipe, assess=True)
    measures = measure([_predictions(target, held_out)], bootstrap, _MEASURES, folds)
    fit, scores = best_within(whole, aim), _side_by_side(measures, default.measures)
    notes = [f"{reason} They were held out together." for reason in linked.reasons]
    ranking = next(one for one in reversed(measures) if one.measure in ("AUC", "correlation"))
    if not ranking.low > ranking.baseline:
        notes.append("The lexicon is not shown to be better than a guess that ignores the text.")
    table = _table(fit, words, target.classes)
    return LearnedLexicon(
        target.name, target.classes, len(fit.words), table, scores, membership, notes
    )


def _cross_validated(
    fits: list[Candidate], shares: csr_array, labels: Floats, folds: Integers, bootstrap: Bootstrap
) -> tuple[Floats, Interval]:
    """Each author's held-out scores, and the membership AUC of the better attack."""
    held_out, (inside, outside) = np.empty_like(labels), np.zeros((2, len(labels), 2))
    for fold, fit in enumerate(fits):
        scores, is_member = fit.scores(shares), folds != fold
        held_out[~is_member] = scores[~is_member]
        found = placements(suspicions(scores, labels), is_member)
        inside[is_member] += found[is_member] / (len(fits) - 1)
        outside[~is_member] = found[~is_member]
    # An author moves the AUC both as a member and as an outsider.
    influence = inside + outside - outside.mean(axis=0)
    better = influence.mean(axis=0).argmax()
    return held_out, percentile_interval(bootstrap.draws(influence[:, better]))


def _predictions(target: Target, scores: Floats) -> TargetPredictions:
    estimates = np.tile(scores, 3) if target.is_numeric else scores
    guesses = np.broadcast_to(target.columns().mean(axis=0), estimates.shape)
    return TargetPredictions(target, estimates, guesses, None, scores.argmax(axis=1))


def _side_by_side(lexicon: list[Measure], default: list[Measure]) -> pl.DataFrame:
    rows = [
        {"target": one.target, "measure": name, "method": method} | one._asdict()
        for name in _MEASURES
        for method, measures in {"lexicon": lexicon, DEFAULT: default}.items()
        for one in measures
        if one.measure == name
    ]
    return pl.DataFrame(rows).fill_nan(None)


def _table(fit: Candidate, words: list[str], classes: tuple[str, ...]) -> pl.DataFrame:
    order = np.argsort(fit.words)
    terms = [INTERCEPT, *(words[column] for column in fit.words[order])]
    weights = np.vstack([fit.intercepts, fit.weights[order]])
    if len(classes) > 2:
        columns = {"term": terms * len(classes), "category": np.repeat(classes, len(terms))}
    else:
        columns, weights = {"term": terms}, np.diff(weights) if classes else weights
    # Seven figures keep the months of a year of birth.
    return pl.DataFrame(columns).with_columns(weight=pl.Series(weights.T.ravel()).round_sig_figs(7))
