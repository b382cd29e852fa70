import numpy as np


def scores_of(rng, counts, strength):
    """Exact log likelihoods of authors whose own class's score is raised by `strength`."""
    labels = np.repeat(range(len(counts)), counts)
    noise = rng.normal(size=(len(labels), len(counts)))
    return strength * (noise + strength * np.eye(len(counts))[labels]), labels


def covers(rows, truth):
    return (rows[..., 1] <= truth) & (truth <= rows[..., 2])
