"""How well someone who has an author's text and label can tell whether they trained a model."""

import numpy as np

from sociolect._base.arrays import Floats, Mask
from sociolect.stats.formulas import ranked_pairs


def suspicions(scores: Floats, labels: Floats) -> Floats:
    """Authors × two ways to attack. The higher, the more an author looks like a training author.

    One is a small error. But under a strong penalty the error says mostly how usual the label is,
    so the other is how much further the score leans to the label than it does for others with it.
    """
    centred = labels - labels.mean(axis=0)
    design = np.column_stack([np.ones(len(labels)), centred])
    surplus = scores - design @ np.linalg.lstsq(design, scores)[0]
    errors = np.square(scores - labels).sum(axis=1)
    return np.column_stack([-errors, (surplus * centred).sum(axis=1)])


def placements(suspicion: Floats, is_member: Mask) -> Floats:
    """For each author and attack, the share of the other side that is ranked rightly against them.

    The mean on either side is the attack's AUC.
    """
    one_fold = np.zeros(len(is_member), np.int64)
    return np.column_stack(
        [np.divide(*ranked_pairs(is_member, one, one_fold)) for one in suspicion.T]
    )


def membership_auc(inside: Floats, outside: Floats, labels: Floats) -> float:
    """That of the better attack, from the same authors' scores with and without their training."""
    is_member = np.arange(2 * len(labels)) < len(labels)
    suspicion = suspicions(np.vstack([inside, outside]), np.vstack([labels, labels]))
    return float(placements(suspicion, is_member)[is_member].mean(axis=0).max())
