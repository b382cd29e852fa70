"""A member of `stack`: a ridge regression on habits of writing and a dictionary's categories.

A few hundred labels cannot show what each rare word means, but they can show it for all the words
of a category together.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from sociolect._base.arrays import Floats, Integers, shaped
from sociolect._base.blas import one_blas_thread
from sociolect._base.parallel import thread_map
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Features,
    Indicators,
    Scores,
    State,
    Training,
)
from sociolect.methods.outputs import Outputs, label_columns
from sociolect.methods.stack.member import Member, Settings, label_scales, stretched
from sociolect.text.dictionaries.categories import CompiledDictionary, likeliest_dictionary
from sociolect.text.habits import HABITS, measure_habits
from sociolect.text.ngrams.counting import runs
from sociolect.text.ngrams.streams import Block
from sociolect.text.scanner import scan
from sociolect.text.texts import Texts

# With more text or authors, the n-grams know all that this member does.
_MOST_CHARACTERS, _MOST_AUTHORS = 10_000_000, 20_000
# Stored models rest on these two: the characters read of a text, and the limit of a z-score.
_LONGEST, _FARTHEST = 50_000, 3
_PENALTY, _LEAST_PENALTY = 500, 1e-3
_SAMPLE_AUTHORS, _SAMPLE_LENGTH = 100, 500


class _Fit(NamedTuple):
    """Each output has its own means and scales, from the authors who have its label."""

    means: Floats  # features × outputs, as are the next two
    scales: Floats
    weights: Floats
    biases: Floats

    def amounts(self, rows: Floats, output: int) -> Floats:
        z_scores = _z_scores(rows, self.means[:, output], self.scales[:, output])
        return z_scores * self.weights[:, output]

    def apply(self, rows: Floats) -> Floats:
        """Neighbouring outputs mostly have the same authors, and so share their z-scores."""
        changes = np.diff([self.means, self.scales], prepend=np.nan).any(axis=(0, 1))
        sums = []
        for first, end in pairwise([*np.flatnonzero(changes), len(self.biases)]):
            z_scores = _z_scores(rows, self.means[:, first], self.scales[:, first])
            sums.append(np.einsum("rf,of->ro", z_scores, self.weights[:, first:end].T.copy()))
        return (np.hstack(sums) + self.biases).astype(np.float32)


class HabitsMember(Member):
    """It takes the built-in dictionary that knows most of the training texts' words."""

    kind = name = "habits"
    columns = 1

    def suits(self, training: Training) -> bool:
        return len(training) <= _MOST_AUTHORS and training.sizes.sum() <= _MOST_CHARACTERS

    def extract(self, authors: Authors) -> Features:
        """The texts themselves, since only training decides whether and how they are counted."""
        return {self.name: Texts.of(authors.texts)}

    def _rows(self, features: Features) -> Floats:
        def measure(run: Sequence[str]) -> Floats:
            block = Block([text[:_LONGEST] for text in run])
            rates = self.dictionary.rates_in(block)[:, 1:]
            return np.hstack([measure_habits(block), np.sqrt(rates)])

        parts = thread_map(measure, list(runs(features[self.name])))
        return np.vstack([np.zeros((0, self._width)), *parts])

    @property
    def _width(self) -> int:
        return len(HABITS) + len(self.dictionary.columns) - 1

    def fit(
        self,
        features: Features,
        owners: Integers,
        training: Training,
        folds: Sequence[int],
        settings: Settings,
    ) -> Scores:
        self.dictionary = likeliest_dictionary(_sample(training.texts))
        self.outputs, labels = Outputs.of(training.targets), label_columns(training.targets)
        rows, penalty = self._rows(features), max(_PENALTY * settings.penalty, _LEAST_PENALTY)
        authors, held_out = rows[: len(training)], np.full((len(rows), labels.shape[1]), np.nan)

        def without(fold: int | None) -> _Fit:
            inside = training.folds != fold
            scales = label_scales(training.targets, inside)
            return _fit(authors[inside], stretched(labels[inside], scales), penalty)

        with one_blas_thread():
            for fold in folds:
                unseen = training.folds[owners] == fold
                held_out[unseen] = without(fold).apply(rows[unseen])
            self.fitted = without(None)
            slopes = linear.label_slopes(authors - authors.mean(axis=0), labels)
        self.effects = linear.effects(self.fitted.weights, slopes * self.fitted.scales)
        return self.outputs.scores(held_out.astype(np.float32))

    def name_features(self, texts: Sequence[str]) -> None:
        """Their names are not from the texts."""

    def score(self, features: Features) -> Scores:
        return self.outputs.scores(self.fitted.apply(self._rows(features)))

    def attribute(self, text: str, features: Features, target: str, weights: Floats) -> Attribution:
        """A category's words get what they add to a text without them. The rest is spread out."""
        row, (_, starts, ends) = self._rows(features), scan(text[:_LONGEST])
        tokens = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        distinct, kind_of = np.unique(np.array(tokens, object), return_inverse=True)
        counts = self.dictionary.counts(distinct.tolist())[kind_of, 1:]
        shares = counts / np.maximum(counts.sum(axis=0), 1)
        outputs = range(len(self.outputs))
        added = np.vstack(
            [self.fitted.amounts(row, at) - self.fitted.amounts(0 * row, at) for at in outputs]
        )
        on_table = self.outputs.table_weights(target, weights)
        of_tokens = shares @ (on_table @ added)[len(HABITS) :]
        base = float(self.fitted.biases @ on_table)
        amounts = np.append(of_tokens, self.fitted.apply(row) @ on_table - base - of_tokens.sum())
        return Attribution(np.append(starts, 0), np.append(ends, len(text)), amounts, base)

    def indicators(self, target: str) -> Indicators:
        names = [*HABITS, *(name.replace("_", " ") for name in self.dictionary.columns[1:])]
        amounts = self.outputs.scores(self.effects)[target]
        return Indicators([f"[{name}]" for name in names], amounts)

    def state(self) -> State:
        return {
            "dictionary": self.dictionary.source,
            "outputs": self.outputs.classes,
            "effects": self.effects,
            **self.fitted._asdict(),
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        member = cls()
        member.dictionary = CompiledDictionary(state["dictionary"], "the model's dictionary")
        member.outputs = Outputs(state["outputs"])
        shape = member._width, len(member.outputs)
        tables = (shaped(state[key], *shape) for key in ("means", "scales", "weights", "effects"))
        means, scales, weights, member.effects = tables
        member.fitted = _Fit(means, scales, weights, shaped(state["biases"], shape[1]))
        return member


def _sample(texts: Sequence[str]) -> str:
    return " ".join(text[:_SAMPLE_LENGTH] for text in texts[:: len(texts) // _SAMPLE_AUTHORS + 1])


def _z_scores(rows: Floats, means: Floats, scales: Floats) -> Floats:
    z_scores = rows - means
    z_scores *= scales
    return z_scores.clip(-_FARTHEST, _FARTHEST, out=z_scores)


def _fit(rows: Floats, labels: Floats, penalty: float) -> _Fit:
    """As with n-grams, a feature that follows the labels by itself is penalised less."""
    tables = np.zeros((3, rows.shape[1], labels.shape[1]))
    fit = _Fit(tables[0], tables[1], tables[2], np.zeros(labels.shape[1]))
    known = None
    for output, values in enumerate(labels.T):
        if np.isnan(values).all():
            continue
        if known is None or (known == np.isnan(values)).any():
            known = ~np.isnan(values)
            means, deviations = rows[known].mean(axis=0), rows[known].std(axis=0)
            scales = (deviations > 1e-6) / np.maximum(deviations, 1e-6)
            z_scores = _z_scores(rows[known], means, scales)
            centres = z_scores.mean(axis=0)
            gram = z_scores.T @ z_scores - known.sum() * np.outer(centres, centres)
        products = (values[known] - values[known].mean()) @ z_scores
        importance = 1 + products**2 / (gram.diagonal() * values[known].var() + 1e-9)
        weights = np.linalg.solve(
            gram + np.diag(penalty * importance.mean() / importance), products
        )
        tables[:, :, output] = means, scales, weights
        fit.biases[output] = -centres @ weights
    return fit
