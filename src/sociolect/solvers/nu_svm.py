"""ν-SVM with a radial kernel, a pair of classes at a time (Schölkopf et al. 2000).

The problem and the stopping rule are LIBSVM's. Feature selection solves millions of tiny
problems, where a call into a library costs far more than the solution, so the solver is here.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.kernels import helper, kernel
from sociolect._base.parallel import thread_map

Indices = NDArray[np.uint32]

TOLERANCE = 1e-3
# More authors are dealt into parts whose margins are averaged, so the cost stays linear.
PART_SIZE = 1000
_KERNEL_CELLS_AT_A_TIME = 4_000_000
_STEPS_PER_AUTHOR = 200
_FLAT = 1e-12


class NuSvm(NamedTuple):
    """Classes are numbered from 0, and each has an author. The vectors are authors' own rows."""

    vectors: Floats
    owners: Integers  # each vector's class
    weights: Floats  # vectors × the class that the owner is set against
    biases: Floats  # classes × classes

    @classmethod
    def fit(cls, rows: Floats, labels: Integers, nu: float, tolerance: float = TOLERANCE) -> Self:
        classes = labels.max() + 1
        count = -(-len(labels) // PART_SIZE)
        members = [np.flatnonzero(labels == label) for label in range(classes)]

        def fit_part(part: int) -> tuple[Integers, Floats, Floats]:
            # A class with fewer authors than there are parts lends them to several.
            authors = np.concatenate([own[part % len(own) :: count] for own in members])
            weights, biases = np.zeros((len(authors), classes)), np.zeros((classes, classes))
            gram, everyone = radial(rows[authors], rows[authors]), np.arange(len(authors))
            _fit_pairs(gram, labels[authors], everyone, nu, tolerance, weights, biases)
            support = weights.any(axis=1)
            return authors[support], weights[support] / count, biases

        authors, weights, biases = zip(*thread_map(fit_part, range(count)), strict=True)
        support = np.concatenate(authors)
        return cls(rows[support], labels[support], np.concatenate(weights), np.mean(biases, axis=0))

    def margins(self, rows: Floats) -> Floats:
        """Rows × classes × classes: how far each class wins against each other."""
        pulls = np.zeros((len(rows), *self.biases.shape))
        for label in range(len(self.biases)):
            own = self.owners == label
            pulls[:, label] = radial_sums(rows, self.vectors[own], self.weights[own])
        return pulls - pulls.transpose(0, 2, 1) + self.biases

    @staticmethod
    def held_out(rows: Floats, labels: Integers, folds: Mask, nu: float) -> Integers:
        """Predict the authors of each fold (a row of `folds`) from all the others."""
        predicted = np.zeros(len(labels), np.int64)
        _hold_out(radial(rows, rows), labels, folds, nu, predicted)
        return predicted


def radial_sums(rows: Floats, others: Floats, weights: Floats) -> Floats:
    """`radial(rows, others) @ weights`, in bounded memory."""
    parts = np.array_split(rows, len(rows) * len(others) // _KERNEL_CELLS_AT_A_TIME + 1)
    return np.vstack([radial(part, others) @ weights for part in parts])


def radial(rows: Floats, others: Floats) -> Floats:
    """exp(-γ · squared distance), with γ = 1 / features."""
    gamma = 1 / rows.shape[1]
    exponents = (2 * gamma * rows) @ others.T
    exponents -= gamma * (rows * rows).sum(axis=1)[:, None]
    exponents -= gamma * (others * others).sum(axis=1)
    return np.exp(exponents, out=exponents)


class _Move(NamedTuple):
    """Within one class, weight should go to the author `up` from the author `down`."""

    up: int
    down: int
    gain: float
    lowest: float  # slope where an alpha can rise
    highest: float  # slope where an alpha can fall


@helper
def _best_move(gram: Floats, authors: Indices, alphas: Floats, slopes: Floats) -> _Move:
    # Choices between values, not between statements: the processor cannot predict these tests.
    lowest, highest, up, down, most = np.inf, -np.inf, 0, 0, 0.0
    for one in range(len(authors)):
        slope = slopes[one] if alphas[one] < 1 else np.inf
        up, lowest = one if slope < lowest else up, min(lowest, slope)
    row = gram[authors[up]]
    for one in range(len(authors)):
        slope = max(slopes[one], lowest) * (alphas[one] > 0) + lowest * (alphas[one] <= 0)
        gain = (slope - lowest) ** 2 / max(2 - 2 * row[authors[one]], _FLAT)
        down, most, highest = one if gain > most else down, max(most, gain), max(highest, slope)
    return _Move(up, down, most, lowest, highest)


@helper
def _solve(
    gram: Floats,
    pair: Indices,
    split: int,
    nu: float,
    tolerance: float,
    alphas: Floats,
    slopes: Floats,
) -> tuple[float, float]:
    """Fill `alphas` for the classes `pair[:split]` and `pair[split:]`; give the margin and bias."""
    size = len(pair)
    # What the alphas of each class add up to. The second bound lowers a ν that is not feasible.
    total = min(nu * size / 2, 0.999 * min(split, size - split))
    for one in range(size):
        alphas[one] = min(1.0, max(0.0, total - (one if one < split else one - split)))
        slopes[one] = 0.0
    for one in range(size):
        if alphas[one]:
            row = gram[pair[one]]
            for other in range(size):
                sign = 1.0 if (one < split) == (other < split) else -1.0
                slopes[other] += sign * alphas[one] * row[pair[other]]
    for _ in range(_STEPS_PER_AUTHOR * size):
        first = _best_move(gram, pair[:split], alphas[:split], slopes[:split])
        second = _best_move(gram, pair[split:], alphas[split:size], slopes[split:size])
        if max(first.highest - first.lowest, second.highest - second.lowest) < tolerance:
            break
        move, offset, sign = (first, 0, 1.0) if first.gain > second.gain else (second, split, -1.0)
        up, down = move.up + offset, move.down + offset
        gaining, losing = gram[pair[up]], gram[pair[down]]
        best = (slopes[down] - slopes[up]) / max(2 - 2 * gaining[pair[down]], _FLAT)
        shift = min(best, 1 - alphas[up], alphas[down])
        alphas[up] += shift
        alphas[down] -= shift
        for one in range(size):
            change = sign * shift * (gaining[pair[one]] - losing[pair[one]])
            slopes[one] += change if one < split else -change
    first_level = (first.highest + first.lowest) / 2
    second_level = (second.highest + second.lowest) / 2
    # Classes that overlap leave no margin, and dividing by it would blow the scores up.
    return max((first_level + second_level) / 2, tolerance), (second_level - first_level) / 2


@kernel
def _fit_pairs(
    gram: Floats,
    labels: Integers,
    authors: Integers,
    nu: float,
    tolerance: float,
    weights: Floats,
    biases: Floats,
) -> None:
    """Fit every pair of classes on `authors`. A class with none of them loses every pair."""
    pair = np.empty(len(authors), np.uint32)
    alphas, slopes = np.empty(len(authors)), np.empty(len(authors))
    for first in range(len(biases)):
        split = 0
        for author in authors:
            if labels[author] == first:
                pair[split] = author
                split += 1
        for second in range(first):
            size = split
            for author in authors:
                if labels[author] == second:
                    pair[size] = author
                    size += 1
            bias = 1.0 if split else -1.0
            if 0 < split < size:
                margin, bias = _solve(gram, pair[:size], split, nu, tolerance, alphas, slopes)
                bias /= margin
                for one in range(size):
                    weights[pair[one], second if one < split else first] = alphas[one] / margin
            biases[first, second], biases[second, first] = bias, -bias


@kernel
def _hold_out(gram: Floats, labels: Integers, folds: Mask, nu: float, predicted: Integers) -> None:
    classes = 0
    for label in labels:
        classes = max(classes, label + 1)
    inside, pulls = np.empty(len(labels), np.int64), np.empty((classes, classes))
    for fold in folds:
        size = 0
        for author in range(len(labels)):
            inside[size] = author
            size += not fold[author]
        weights, biases = np.zeros((len(labels), classes)), np.zeros((classes, classes))
        _fit_pairs(gram, labels, inside[:size], nu, TOLERANCE, weights, biases)
        for author in range(len(labels)):
            if not fold[author]:
                continue
            pulls[:] = 0
            for other in inside[:size]:
                pull, weight, nearness = pulls[labels[other]], weights[other], gram[author, other]
                for rival in range(len(pull)):
                    pull[rival] += nearness * weight[rival]
            most = -1
            for label in range(classes):
                votes = 0
                for rival in range(classes):
                    votes += pulls[label, rival] - pulls[rival, label] + biases[label, rival] > 0
                if votes > most:
                    most, predicted[author] = votes, label
