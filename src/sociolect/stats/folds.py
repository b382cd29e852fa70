"""Stratified folds that keep groups of authors whole."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect.corpus import Target

_NUMBER_STRATA = 4


def assign_folds(
    targets: Sequence[Target], groups: NDArray[np.integer], count: int, seed: int
) -> Integers:
    """A fold for each author, from 0. With no more groups than `count`, each group is a fold."""
    _, first_member, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) <= count:
        return group_of
    strata = _strata(targets)[first_member]
    order = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes, strata))
    fold_of_group = np.empty(len(sizes), np.int64)
    overall, in_stratum, current = [0] * count, [0] * count, None
    for group, stratum, size in zip(
        *(a.tolist() for a in (order, strata[order], sizes[order])), strict=True
    ):
        if stratum != current:
            in_stratum, current = [0] * count, stratum
        *_, fold = min(zip(in_stratum, overall, range(count), strict=True))
        fold_of_group[group] = fold
        in_stratum[fold] += size
        overall[fold] += size
    return fold_of_group[group_of]


def _strata(targets: Sequence[Target]) -> Integers:
    """Authors' combinations of classes, or the quartiles of the first number if there are none."""
    columns = [target.values for target in targets if not target.is_numeric]
    if not columns:
        values, known = targets[0].values, targets[0].known
        shares = np.arange(1, _NUMBER_STRATA) / _NUMBER_STRATA
        cuts = np.quantile(values[known], shares) if known.any() else shares
        columns = [np.where(known, np.searchsorted(cuts, values), np.nan)]
    rows = np.nan_to_num(np.column_stack(columns), nan=-1)
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()
