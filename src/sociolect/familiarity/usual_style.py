"""The limits within which the training texts of one genre lie.

A text is unfamiliar by its script, its language, its habits of wording and punctuation, or its
number of mentions, hashtags and links. Every limit depends on the length of the text.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Mask
from sociolect.familiarity.style import (
    ADDRESSES,
    CHARACTERS,
    DOCUMENT_BREAKS,
    HABITS,
    LINE_BREAKS,
    LONGEST_SAMPLE,
    SCRIPTS,
    WORDS,
)

_MOST_AUTHORS, _FOLDS = 3000, 4
_LENGTHS = np.geomspace(32, LONGEST_SAMPLE, 17)

# The share of familiar texts that a check may flag. An odd layout flags nothing by itself, since
# it may come from how the text was stored, but it brings in the looser share.
_STRICT, _LOOSE = 0.001, 0.05
_LAYOUT_MARGIN, _MANY_DOCUMENTS, _HARDLY_ANY_ADDRESSES = 1.25, 10, 1 / 2000
# A script is known if it makes up a third of the letters in one training text of fifty.
_MAIN_SCRIPT, _KNOWN_SCRIPT, _FEWEST_LETTERS = 1 / 3, 0.02, 4
# Foreignness is 0 for the training texts' words and 1 for random ones, less a margin for chance.
_FOREIGN_SHARE, _LEAST_FOREIGNNESS, _STANDARD_ERRORS = 0.002, 0.3, 2
# No single habit, such as rows of exclamation marks, counts for more than this squared deviation.
_LARGEST_DEVIATION = 36


class Norms(NamedTuple):
    rates: NDArray  # of each habit, per character
    spreads: NDArray  # the variance between authors of the square root of each rate
    usual_length: float

    @classmethod
    def of(cls, authors: Floats32) -> Self:
        counts, lengths = authors[:, HABITS], authors[:, CHARACTERS, None]
        rates = (counts.sum(axis=0) + 0.5) / lengths.sum()
        excess = (squared_gaps(counts, lengths * rates) - 0.25).sum(axis=0)
        spreads = np.maximum(excess, 0) / lengths.sum()
        # Two made-up authors with the typical spread stand in for those not seen.
        spreads += 2 * spreads.mean() / len(authors)
        return cls(rates, spreads, float(np.quantile(lengths, 0.9)))

    def measure(self, style_counts: Floats32) -> tuple[NDArray, NDArray]:
        """The distance of the habits, and the foreignness of the words."""
        read = style_counts[:, CHARACTERS, None]
        # The norms are no more precise than the training texts allow, however long a new text is.
        lengths = np.minimum(read, self.usual_length)
        counts = style_counts[:, HABITS] * (lengths / np.maximum(read, 1))
        deviations = squared_gaps(counts, lengths * self.rates) / (0.25 + lengths * self.spreads)
        distances = np.log(np.minimum(deviations, _LARGEST_DEVIATION).mean(axis=1) + 0.01)
        chances = self.rates[WORDS] / self.rates[WORDS].sum()
        rarity = -np.log(chances + 0.05 / len(chances))
        rarity -= chances @ rarity
        words = counts[:, WORDS].sum(axis=1) + 1
        margins = _STANDARD_ERRORS * np.sqrt(chances @ np.square(rarity) / words)
        return distances, (counts[:, WORDS] @ rarity / words - margins) / max(rarity.mean(), 0.01)


@dataclass(frozen=True)
class UsualStyle:
    """What the training texts are like. Rows of limits have a column for each of `lengths`."""

    authors: int
    norms: Norms
    scripts: Mask
    foreignness_limit: float
    lengths: NDArray
    distance_limits: NDArray  # strict and loose
    address_limits: NDArray  # the fewest, strict and loose, then the most
    post_limits: NDArray  # the shortest and the longest

    @classmethod
    def fit(cls, style_counts: Floats32, owners: NDArray) -> Self:
        """Learn from the non-empty texts of two or more authors. An author's first row is whole."""
        chosen = np.random.default_rng(0).permutation(np.unique(owners))[:_MOST_AUTHORS]
        rows = np.flatnonzero(np.isin(owners, chosen))
        _, first_rows, owners = np.unique(owners[rows], return_index=True, return_inverse=True)
        style_counts, folds = style_counts[rows], owners % _FOLDS
        authors = style_counts[first_rows]
        distances, foreignness = measures = np.zeros((2, len(style_counts)))
        for fold in np.unique(folds):
            norms = Norms.of(authors[folds[first_rows] != fold])
            measures[:, folds == fold] = norms.measure(style_counts[folds == fold])
        return cls(
            len(authors),
            Norms.of(authors),
            _known_scripts(style_counts),
            max(float(np.quantile(foreignness, 1 - _FOREIGN_SHARE)), _LEAST_FOREIGNNESS),
            _LENGTHS,
            _distance_limits(distances, style_counts[:, CHARACTERS], len(authors)),
            _address_limits(authors),
            _post_limits(authors),
        )

    def unfamiliar(self, style_counts: Floats32) -> Mask:
        lengths, addresses = style_counts[:, CHARACTERS], style_counts[:, ADDRESSES]
        farthest, far, fewest, few, most, many = (
            np.interp(lengths, self.lengths, limits)
            for limits in (*self.distance_limits, *self.address_limits)
        )
        distances, foreignness = self.norms.measure(style_counts)
        letters, known = (
            style_counts[:, SCRIPTS].sum(axis=1),
            style_counts[:, SCRIPTS] @ self.scripts,
        )
        posts, (shortest, longest) = _post_lengths(style_counts), self.post_limits
        long_posts = posts > longest
        short_posts = (posts < shortest) & (style_counts[:, DOCUMENT_BREAKS] + 1 >= _MANY_DOCUMENTS)
        return (
            ((letters >= _FEWEST_LETTERS) & (known < _MAIN_SCRIPT * letters))
            | (foreignness > self.foreignness_limit)
            | (distances > farthest)
            | (addresses + 1 <= fewest)
            | (addresses > most)
            | (long_posts & (addresses + 1 <= few) & (addresses < _HARDLY_ANY_ADDRESSES * lengths))
            | (short_posts & ((distances > far) | (addresses > many)))
        )

    def variances(self) -> NDArray:
        """Of the square root of each rate, among authors who wrote as much as is usual."""
        return self.norms.spreads + 0.25 / self.norms.usual_length


def _known_scripts(style_counts: Floats32) -> Mask:
    letters = style_counts[:, SCRIPTS]
    main = letters > _MAIN_SCRIPT * letters.sum(axis=1, keepdims=True)
    return main.mean(axis=0) >= _KNOWN_SCRIPT


def _post_lengths(style_counts: Floats32) -> NDArray:
    """The mean length of the documents, or of the lines where all was pasted into one."""
    documents, lines = style_counts[:, DOCUMENT_BREAKS], style_counts[:, LINE_BREAKS]
    return style_counts[:, CHARACTERS] / (np.where(documents > 0, documents, lines) + 1)


def _post_limits(authors: Floats32) -> NDArray:
    lengths, posts = authors[:, CHARACTERS], _post_lengths(authors)
    # An author who wrote a few words in all says nothing of how short posts are, and a
    # handful with very short ones do not make a genre.
    telling = posts[lengths >= np.minimum(np.quantile(lengths, 0.25), 1000)]
    shortest = np.quantile(telling, min(0.005 + 3 / len(telling), _LOOSE))
    longest = np.quantile(posts, 1 - _STRICT)
    return np.array([shortest / _LAYOUT_MARGIN, longest * _LAYOUT_MARGIN])


def squared_gaps(counts: NDArray, expected: NDArray) -> NDArray:
    """On Anscombe's scale, where chance alone gives any count a variance of 1/4."""
    return np.square(np.sqrt(counts + 0.375) - np.sqrt(expected + 0.375))


def _distance_limits(distances: NDArray, lengths: NDArray, authors: int) -> NDArray:
    """Quantiles of the distances, once their level and scatter at each length are taken out."""
    near = np.exp(-2 * np.square(np.log(_LENGTHS[:, None] / lengths))) + 1e-3 / len(lengths)
    near /= near.sum(axis=1, keepdims=True)
    levels = near @ distances
    excess = distances - np.interp(lengths, _LENGTHS, levels)
    scatter = np.sqrt(near @ np.square(excess) + 1e-3)
    limits = np.quantile(excess / np.interp(lengths, _LENGTHS, scatter), [1 - _STRICT, 1 - _LOOSE])
    # A few authors do not show how far the oddest go.
    return levels + scatter * limits[:, None] + np.array([[4], [1]]) / np.sqrt(authors)


def _address_limits(authors: Floats32) -> NDArray:
    """Quantiles of counts drawn at the authors' own rates, and a little beyond the extreme ones."""
    counts, lengths = authors[:, ADDRESSES], authors[:, CHARACTERS]
    random, levels = np.random.default_rng(0), (np.arange(4000) + 0.5) / 4000

    def quantiles(rates: NDArray, shares: list[float]) -> NDArray:
        ordered = np.concatenate([[0], np.sort(rates), [2 * rates.max()]])
        spread = np.interp(levels, np.linspace(0, 1, len(ordered)), ordered)
        return np.quantile(random.poisson(np.outer(_LENGTHS, spread)), shares, axis=1)

    # No address in a short text does not show a rate of zero, and addresses come in bursts.
    most = quantiles((counts + 1) / (lengths + 100), [1 - _STRICT, 1 - _LOOSE]) + 3
    return np.vstack([quantiles(counts / lengths, [_STRICT, _LOOSE]), most])
