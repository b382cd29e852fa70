"""Each feature's squared weight in each of a block's problems; see `Regression`."""

import numpy as np

from sociolect._base.arrays import Floats32
from sociolect._base.kernels import kernel
from sociolect._base.lanes import LANES, add, divide, load, multiply_add, splat, store
from sociolect._base.tiles import TiledMatrix
from sociolect.methods.stack.problems import LaneProblems
from sociolect.solvers.products import Lanes, column_sums
from sociolect.text.ngrams.tfidf import smooth_idf

# A feature's class shares start from a prior of some users with the overall shares. It grows with
# the root of the timelines, as more text holds more rare features that follow a class by chance.
_PSEUDO_COUNTS, _PSEUDO_COUNT_OF_ONE_TIMELINE = (4, 10), 0.28
# Against several other classes, a feature that a class avoids says less than one that it favours.
_AVOIDED = 0.2
_LEAST_EVIDENCE = np.float32(1e-3)


def importance(block: LaneProblems, rows: TiledMatrix) -> Lanes:
    """0 if too few of a lane's authors use the feature."""
    users = column_sums(rows, block.included, presence=True)
    table = column_sums(rows, block.membership(), presence=True)
    overall = (np.einsum("fl->l", table) + 1) / (np.einsum("fl->l", users) + 2)
    timelines = np.einsum("al,a->l", block.included, block.problems.timelines)
    prior = np.clip(_PSEUDO_COUNT_OF_ONE_TIMELINE * np.sqrt(timelines), *_PSEUDO_COUNTS)
    counts = np.arange(len(block.included) + 1, dtype=np.float32)[:, None]
    log_rarity = block.rarity * np.log(smooth_idf(np.minimum(counts, block.authors), block.authors))
    log_rarity[counts < block.min_df] = -np.inf
    # NumPy takes logarithms several times as fast as a kernel, which does the rest in one pass.
    _to_odds_ratios(table, users, overall, prior)
    _to_evidence(np.log(table, out=table), np.where(block.classes > 2, _AVOIDED, np.float32(1)))
    _to_log_weights(np.log(table, out=table), block.supervision.copy(), users, log_rarity)
    return np.exp(table, out=table)


@kernel
def _to_odds_ratios(members: Lanes, users: Lanes, overall: Floats32, prior: Floats32) -> None:
    minus, pseudo_count = splat(-1), load(prior, 0)
    share, rest = load(overall, 0), multiply_add(minus, load(overall, 0), splat(1))
    for feature in range(len(users)):
        inside = load(members, feature)
        outside = multiply_add(minus, inside, load(users, feature))
        above, below = divide(inside, share), divide(outside, rest)
        store(members, feature, divide(add(above, pseudo_count), add(below, pseudo_count)))


@kernel
def _to_evidence(log_odds: Lanes, avoided: Floats32) -> None:
    for feature in range(len(log_odds)):
        for lane in range(LANES):
            own = log_odds[feature, lane]
            log_odds[feature, lane] = max(own, -avoided[lane] * own) + _LEAST_EVIDENCE


@kernel
def _to_log_weights(logs: Lanes, supervision: Floats32, users: Lanes, log_rarity: Lanes) -> None:
    for feature in range(len(logs)):
        for lane in range(LANES):
            rarity = log_rarity[np.uint32(users[feature, lane]), lane]
            logs[feature, lane] = supervision[lane] * logs[feature, lane] + rarity
