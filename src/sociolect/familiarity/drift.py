"""Whether a population's use of words is a mixture of that of the training classes.

If only the class shares differ, the population's mean rate of each word is the same mixture of the
classes' means. Whatever is left, beyond sampling noise, is drift. Rates are used, since unlike
their roots or logarithms they have the same mean at every length of text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32
from sociolect.corpus import DOCUMENT_BREAK, Target
from sociolect.familiarity.style import even_sample
from sociolect.stats.intervals import design_effect
from sociolect.text.ngrams.counting import Analyzer, Bags, Keys, count_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary

_AUTHORS_PER_TARGET = 1200
_WORDS = {"words": Analyzer("word", lowercase=False)}
_MOST_WORDS, _MIN_DF = 1000, 10
# A mean of fewer authors would give them away, so their class gets the mean of everyone.
_FEWEST_OF_A_CLASS = 5
_AUTHORS_FOR_DIMENSIONS = 300


class ClassMeans(NamedTuple):
    means: Floats32  # classes × words, in deviations
    noise: Floats  # each class's sampling variance, averaged over the words


class Moments(NamedTuple):
    """For each word, the sums over some authors of its standardised rate and of the square."""

    sums: Floats
    squares: Floats
    authors: int

    @classmethod
    def of(cls, rates: NDArray) -> Self:
        squares = np.einsum("nw,nw->w", rates, rates, dtype=np.float64)
        return cls(rates.sum(axis=0, dtype=np.float64), squares, len(rates))

    def plus(self, other: "Moments") -> "Moments":
        sums, squares = self.sums + other.sums, self.squares + other.squares
        return Moments(sums, squares, self.authors + other.authors)

    @property
    def variances(self) -> Floats:
        return (self.squares - np.square(self.sums) / self.authors) / (self.authors - 1)


class Drift(NamedTuple):
    """The root mean square over words, in deviations between authors, and its z-score."""

    size: float
    z_score: float


@dataclass(frozen=True)
class WordUse:
    """The commonest words of the training texts, and how much each class uses them.

    Attributes:
        deviations: Of each word's rate between authors.
        dimensions: How many independent words would vary as much, since words go together.
    """

    authors: int
    keys: Keys
    deviations: Floats32
    dimensions: float
    targets: dict[str, ClassMeans]

    @classmethod
    def fit(cls, texts: Sequence[str], targets: Sequence[Target], groups: NDArray) -> Self | None:
        """None without classes, or with so little text that no word is common."""
        targets = [target for target in targets if not target.is_numeric]
        if not targets:
            return None
        rows = _enough_of_each(targets)
        bags = _count([texts[row] for row in rows])
        common = Vocabulary.learn(bags, _MIN_DF)
        users = np.bincount(common.matrix(bags).indices, minlength=len(common))
        keys = common.keys[np.argsort(-users, kind="stable")[:_MOST_WORDS]]
        rates = _rates(bags, keys)
        deviations = rates.std(axis=0)
        if not (varies := deviations > 1e-6).any():
            return None
        rates = rates[:, varies] / deviations[varies]
        means = {one.name: _class_means(rates, one.take(rows), groups[rows]) for one in targets}
        return cls(len(rows), keys[varies], deviations[varies], _dimensions(rates), means)

    def moments(self, texts: Sequence[str]) -> Moments:
        return Moments.of(_rates(_count(texts), self.keys) / self.deviations)

    def drift(self, target: str, shares: Floats, population: Moments) -> Drift:
        """How far a population lies from the training classes, mixed in these shares."""
        means, class_noise = self.targets[target]
        if (count := population.authors) < 2:
            return Drift(0, 0)
        gaps = population.sums / count - shares @ means
        noise = population.variances / count + np.square(shares) @ class_noise
        # A word's few heavy users may be missing from the training authors by chance. Against
        # their variance alone, that would pass for drift.
        pooled = (self.authors + count * population.variances) / (self.authors + count)
        excess = np.mean((np.square(gaps) - noise) / pooled)
        standard_error = max(np.mean(noise / pooled) * np.sqrt(2 / self.dimensions), 1e-12)
        return Drift(float(np.sqrt(max(excess, 0) * pooled.mean())), float(excess / standard_error))


def _enough_of_each(targets: Sequence[Target]) -> NDArray:
    """Random authors, among whom a rare class or a sparse label is well represented."""
    order = np.random.default_rng(0).permutation(len(targets[0].values))
    wanted = np.zeros(len(order), np.bool_)
    for target in targets:
        values, each = target.values[order], max(_AUTHORS_PER_TARGET // len(target.classes), 100)
        for label in range(len(target.classes)):
            wanted[np.flatnonzero(values == label)[:each]] = True
    return order[wanted]


def _count(texts: Sequence[str]) -> Bags:
    """Without the breaks between documents, whose rate does depend on the length."""
    samples = [even_sample(text).replace(DOCUMENT_BREAK, " ") for text in texts]
    return count_ngrams(samples, _WORDS)["words"]


def _rates(bags: Bags, keys: Keys) -> Floats32:
    return (
        Vocabulary(keys).matrix(bags).toarray() / np.maximum(bags.totals(), 1, dtype="f")[:, None]
    )


def _class_means(rates: Floats32, target: Target, groups: NDArray) -> ClassMeans:
    means, noise = [], []
    for label in range(len(target.classes)):
        members = target.values == label
        if members.sum() < _FEWEST_OF_A_CLASS:
            means.append(rates.mean(axis=0))
            noise.append(1 / _FEWEST_OF_A_CLASS)
        else:
            own = rates[members]
            means.append(own.mean(axis=0))
            independent = len(own) / design_effect(own, groups[members])
            noise.append(Moments.of(own).variances.mean() / independent)
    return ClassMeans(np.array(means, np.float32), np.array(noise))


def _dimensions(rates: Floats32) -> float:
    """Satterthwaite's degrees of freedom, from the inner products of different authors."""
    some = rates[:_AUTHORS_FOR_DIMENSIONS] - rates.mean(axis=0)
    products = np.square(some @ some.T)
    np.fill_diagonal(products, 0)
    mean_square = products.sum() / len(some) / (len(some) - 1)
    return float(np.clip(rates.shape[1] ** 2 / max(mean_square, 1e-9), 1, rates.shape[1]))
