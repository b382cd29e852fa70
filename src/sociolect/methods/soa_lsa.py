"""SOA+LSA (Álvarez-Carmona et al., winner of PAN 2015): who uses a term, and what it is about.

The paper does not give the scaling, C or the weighting of `bow`. An author's length counts only the
terms that the model knows.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, shaped
from sociolect._base.sparse import ScaledRows, SparseRows
from sociolect.corpus import Target
from sociolect.methods import linear
from sociolect.methods.base import Attribution, Authors, Features, Scores, State, Training
from sociolect.methods.ngram_method import NgramMethod
from sociolect.solvers.dual_descent import fit_sparse_svms
from sociolect.solvers.linear_svm import fit_dense_svms
from sociolect.solvers.projection import project
from sociolect.solvers.second_order import fit_profiles
from sociolect.solvers.svd import principal_axes
from sociolect.stats.levels import as_levels
from sociolect.text.ngrams.counting import Analyzer, Bags
from sociolect.text.ngrams.streams import BREAK_SYMBOL, Block, Stream
from sociolect.text.ngrams.tfidf import Tfidf, learn_idf
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.privacy import FEWEST_AUTHORS

_TOLERANCE = 1e-3  # of a margin


@dataclass(frozen=True)
class Settings:
    variant: Literal["lsa+soa", "lsa", "soa", "bow"] = "lsa+soa"
    min_count: int = 5
    concepts: int = 100
    subprofiles: int = 1
    c: float = 10.0


class _Terms(Analyzer):
    """Words with their apostrophes and hyphens, punctuation marks and emoticons."""

    def stream(self, block: Block) -> Stream:
        tokens = super().stream(block)
        return tokens.where(tokens.symbols != BREAK_SYMBOL)


class Described(NamedTuple):
    """Authors in the representations that need no labels."""

    counts: SparseRows
    tfidf: SparseRows
    concepts: NDArray[np.floating]


class Classifier(NamedTuple):
    """What is learned for one target."""

    profiles: Floats32  # SOA's terms × profiles
    svm: linear.Linear
    levels: Floats | None  # for a number, the value of each class


class SoaLsa(NgramMethod):
    Settings = Settings
    fits_side_by_side = True
    analyzers = {"terms": _Terms("word")}  # noqa: RUF012 (never changed in place)

    def fit(self, features: Features, training: Training) -> None:
        authors = self._learn_terms(features["terms"])
        self.classifiers = {t.name: self._fit_target(authors, t) for t in training.targets}
        if self.names_features:
            self.top_features = {"terms": self._top_terms(authors, training)}

    def _learn_terms(self, bags: Bags) -> Described:
        seen = Vocabulary.learn(bags)
        vocabulary = Vocabulary(seen.keys[seen.matrix(bags).sum(axis=0) >= self.settings.min_count])
        counts = vocabulary.rows(bags)
        self.tfidf = Tfidf(vocabulary, learn_idf(counts), sublinear=False)
        rows, self.axes = self._weighed(counts), np.zeros((len(vocabulary), 0), np.float32)
        if "lsa" in self.settings.variant:
            self.axes = principal_axes(rows.matrix(), self.settings.concepts, self.context.seed)
        return Described(counts, rows, project(rows, self.axes))

    def _weighed(self, counts: SparseRows) -> SparseRows:
        return self.tfidf.weigh(counts._replace(values=counts.values.copy()))

    def _fit_target(self, authors: Described, target: Target) -> Classifier:
        settings, seed = self.settings, self.context.seed
        target, levels = as_levels(target, FEWEST_AUTHORS) if target.is_numeric else (target, None)
        profiles, known = np.zeros((len(self.axes), 0), np.float32), np.flatnonzero(target.known)
        if "soa" in settings.variant and len(known) and len(self.axes):
            labelled = authors.counts.matrix()[known], target.values[known]
            profiles = fit_profiles(*labelled, settings.subprofiles, seed)[0].astype(np.float32)
        rows, problem = self._fuse(authors, profiles), linear.OneAgainstRest(target)
        solved: NDArray
        if settings.variant == "bow":
            solved = fit_sparse_svms(
                [ScaledRows.of(rows)], problem.signs, settings.c, seed, _TOLERANCE
            )
        else:
            solved = fit_dense_svms(rows[known], problem.signs[known], settings.c)
        return Classifier(profiles, problem.model(solved, np.where(problem.sizes, 1, -1)), levels)

    def _describe(self, bags: Bags) -> Described:
        counts = self.tfidf.vocabulary.rows(bags)
        rows = self._weighed(counts)
        return Described(counts, rows, project(rows, self.axes))

    def _fuse(self, authors: Described, profiles: NDArray) -> Any:
        """Early fusion. At unit length, SOA needs no division by the author's number of terms."""
        if self.settings.variant == "bow":
            return authors.tfidf.matrix()
        blocks = authors.concepts, project(authors.counts, profiles)
        return np.hstack([block / _lengths(block) for block in blocks])

    def score(self, features: Features) -> Scores:
        authors, scores = self._describe(features["terms"]), {}
        for target, (profiles, svm, levels) in self.classifiers.items():
            margins = svm.apply(self._fuse(authors, profiles))
            outputs = margins if levels is None else levels[margins.argmax(axis=1), None]
            scores[target] = outputs[..., None]
        return scores

    def _by_term(self, authors: Described, target: str) -> tuple[NDArray, NDArray]:
        """The authors' mean margins, as a part for each term and a rest."""
        profiles, (weights, bias), _ = self.classifiers[target]
        if self.settings.variant == "bow":
            return _mean_row(authors.tfidf, np.ones(1)) * weights, bias
        on_concepts, on_profiles = np.split(weights, [self.axes.shape[1]])
        tfidf = _mean_row(authors.tfidf, _lengths(authors.concepts))
        counts = _mean_row(authors.counts, _lengths(project(authors.counts, profiles)))
        # A term that all profiles use alike says nothing, so its part goes to the rest.
        neutral = on_profiles.sum(axis=0) / max(1, len(on_profiles))
        parts = tfidf * (self.axes @ on_concepts) + counts * (profiles @ on_profiles - neutral)
        return parts, bias + counts.sum() * neutral

    def attribute(self, text: str, target: str, weights: Floats) -> Attribution | None:
        if self.classifiers[target].levels is not None:
            return None
        author = self._describe(self.extract(Authors([text]))["terms"])
        parts, rest = (own @ weights[:, 0] for own in self._by_term(author, target))
        spread = linear.spread(text, self.analyzers["terms"], self.tfidf.vocabulary, parts)
        return linear.attribution([spread], rest)

    def _top_terms(self, authors: Described, training: Training) -> dict[str, State]:
        effects, usual = {}, _mean_row(authors.tfidf, np.ones(1)) + 1e-30
        for target in training.targets:
            parts = self._by_term(authors, target.name)[0]
            if (levels := self.classifiers[target.name].levels) is not None:
                parts = parts @ (levels - levels.mean())[:, None]
            slopes = linear.label_slopes(authors.tfidf.matrix(), target.columns())
            effects[target.name] = linear.effects(parts / usual, slopes)
        vocabulary, analyzer = self.tfidf.vocabulary, self.analyzers["terms"]
        return linear.top_ngrams(effects, vocabulary, analyzer, training.texts)

    def details(self) -> dict[str, Any]:
        profiles = {target: one.profiles.shape[1] for target, one in self.classifiers.items()}
        return {"terms": len(self.axes), "concepts": self.axes.shape[1], "profiles": profiles}

    def state(self) -> State:
        classifiers = {
            target: {"profiles": profiles, "levels": levels, "svm": svm.state()}
            for target, (profiles, svm, levels) in self.classifiers.items()
        }
        own = {"tfidf": self.tfidf.state(), "axes": self.axes, "classifiers": classifiers}
        return super().state() | own

    def restore(self, state: State) -> None:
        super().restore(state)
        self.tfidf, self.classifiers = Tfidf.restore(state["tfidf"]), {}
        terms, concepts = len(self.tfidf.vocabulary), state["axes"].shape[1]
        self.axes = shaped(state["axes"], terms, concepts)
        for target, one in state["classifiers"].items():
            profiles = shaped(one["profiles"], terms, one["profiles"].shape[1])
            width = terms if self.settings.variant == "bow" else concepts + profiles.shape[1]
            svm = linear.Linear.restore(one["svm"], width)
            levels = None if one["levels"] is None else shaped(one["levels"], len(svm.bias))
            self.classifiers[target] = Classifier(profiles, svm, levels)


def _lengths(block: NDArray) -> NDArray:
    lengths = np.linalg.norm(block, axis=1, keepdims=True)
    return np.where(lengths > 0, lengths, 1)


def _mean_row(rows: SparseRows, divisors: NDArray) -> NDArray:
    """The mean of the rows, each over its divisor, as a column."""
    shares = np.ones((len(rows.starts), 1)) / divisors / len(rows.starts)
    return rows.matrix().T @ shares.astype(np.float32)
