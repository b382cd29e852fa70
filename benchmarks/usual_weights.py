"""The fixed weights of the score columns of `stack` that would do best with 100 authors.

They give the table in methods/stack/defaults.py. The draws are not those of the grid.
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
    """For each target, those of the tested authors' columns with each other and with the labels."""
    (model,) = sociolect.Profiler(group="none", seed=SEED).fit(split.trained).models.values()
    scores = model.method.score(model.method.extract(Authors(split.tested.texts())))
    for name, target in split.tested.targets.items():
        if model.targets[name].classes == target.classes and not is_ordered(target):
            own, labels = scores[name][target.known], target.columns()[target.known]
            columns = (own - own.mean(axis=0)).reshape(-1, own.shape[2])
            table = np.corrcoef(columns.T, (labels - labels.mean(axis=0)).ravel())
            yield "several classes" if len(target.classes) > 2 else "one quantity", table


def best_weights(tables: np.ndarray) -> np.ndarray:
    among, with_labels = tables[:, :-1, :-1], tables[:, -1, :-1]
    count = with_labels.shape[1]

    def loss(at: np.ndarray) -> float:
        return (at.sum() - 1) ** 2 - 100 * np.mean(with_labels @ at / np.sqrt(among @ at @ at))

    return minimize(loss, np.ones(count) / count, bounds=[(0, 1)] * count).x


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    found: dict[str, list] = {}
    for name in grid.CELLS:
        for _, authors, corpus in grid.cells(name, SEED):
            for split in grid.splits(corpus, authors, SEED) if authors == AUTHORS else ():
                for kind, table in correlations(split):
                    found.setdefault(kind, []).append(table)
    for kind, tables in found.items():
        print(f"{kind}: {np.round(100 * best_weights(np.array(tables)))}")
