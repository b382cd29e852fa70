"""The fixed weights of the score columns of `stack` that would do best with 100 authors.

The optimum is flat and moves with the draws, so it is scored beside equal weights and the table in
methods/stack/defaults.py, by the mean correlation with the labels. The draws are not the grid's.
"""

import logging

import grid
import numpy as np
from scipy.optimize import minimize

import sociolect
from sociolect.methods.base import Authors
from sociolect.methods.stack.member import is_ordered

SEED, AUTHORS = 99, 100


def correlations(split: grid.Split):
    """For each target, its usual weights and the correlations of tested columns and labels."""
    (model,) = sociolect.Profiler(group="none", seed=SEED).fit(split.trained).models.values()
    scores = model.method.score(model.method.extract(Authors(split.tested.texts())))
    for name, target in split.tested.targets.items():
        if model.targets[name].classes == target.classes and not is_ordered(target):
            own, labels = scores[name][target.known], target.columns()[target.known]
            columns = (own - own.mean(axis=0)).reshape(-1, own.shape[2])
            table = np.corrcoef(columns.T, (labels - labels.mean(axis=0)).ravel())
            yield tuple(model.method.usual_weights(target)), table


def compare(usual: np.ndarray, tables: np.ndarray) -> None:
    among, with_labels = tables[:, :-1, :-1], tables[:, -1, :-1]

    def merit(at: np.ndarray) -> float:
        return np.mean(with_labels @ at / np.sqrt(among @ at @ at))

    equal, bounds = np.ones(len(usual)) / len(usual), [(0, 1)] * len(usual)
    best = minimize(lambda at: (at.sum() - 1) ** 2 - 100 * merit(at), equal, bounds=bounds).x
    for name, weights in {"equal": equal, "usual": usual, "best": best}.items():
        print(f"{name}: {merit(weights):.4f} with {np.round(100 * weights / weights.sum())}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    found: dict[tuple, list] = {}
    for name in grid.CELLS:
        for _, authors, corpus in grid.cells(name, SEED):
            for split in grid.splits(corpus, authors, SEED) if authors == AUTHORS else ():
                for usual, table in correlations(split):
                    found.setdefault(usual, []).append(table)
    for usual, tables in found.items():
        compare(np.array(usual), np.array(tables))
