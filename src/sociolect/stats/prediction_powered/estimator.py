"""One estimator for shares, means and regressions: predict, then debias.

The regression is fitted three times: to the labels, to the labelled authors' imputed values, and to
everyone's imputed values. The last two differ only by the chance of who was labelled, whatever the
imputation is worth, so their difference corrects the first (Chen and Chen 2000). Each coefficient
takes as much of that correction as lowers its variance, which is the power tuning of PPI++
(Angelopoulos, Duchi and Zrnic 2023).
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from sociolect._base.arrays import Floats, Integers
from sociolect.stats.prediction_powered import glm
from sociolect.stats.prediction_powered.glm import Chunk

_MOST_LEVERAGE, _MOST_FITTED = 0.99, 0.9
# The part of a coefficient's variance that may come from groups with a higher leverage.
_MOST_UNCHECKED = 0.05
# A coefficient whose interval the correction would widen by more is that of the labels alone. Not
# so a share or a mean: with few labels, that choice takes their coverage below 93%.
_WIDEST = 1.1


class Sampling(NamedTuple):
    """Who was labelled. `groups` has a number for every author, and weights need no scale."""

    labelled: Integers
    weights: Floats
    groups: Integers

    def take(self, authors: Integers) -> "Sampling":
        """Among the authors at some ascending positions."""
        places = np.searchsorted(authors, self.labelled)
        inside = np.append(authors, -1)[places] == self.labelled
        return Sampling(places[inside], self.weights[inside], self.groups[authors])


class Imputed(NamedTuple):
    """The regression's variables as the text suggests them.

    Attributes:
        everyone: All the authors in order, to be gone through several times.
        leverages: How far each labelled author's own labels moved their imputed values.
    """

    everyone: Iterable[Chunk]
    labelled: Chunk
    leverages: Floats


class Estimates(NamedTuple):
    """A value for each coefficient. `influences` has a row for each of the labelled `groups`."""

    values: Floats
    variances: Floats
    degrees_of_freedom: Floats
    influences: Floats
    groups: Integers

    @property
    def critical_values(self) -> Floats:
        return stdtrit(self.degrees_of_freedom, 0.975)

    @property
    def margins(self) -> Floats:
        return self.critical_values * np.sqrt(self.variances)

    def intervals(self) -> Floats:
        """A row per coefficient: the value, and the low and high end."""
        return self.values[:, None] + np.outer(self.margins, [0, -1, 1])

    def p_values(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            statistics = np.abs(self.values) / np.sqrt(self.variances)
        return 2 * stdtr(self.degrees_of_freedom, -statistics)


class Inference(NamedTuple):
    """`effective_labels` would, alone, give each coefficient the variance of `powered`.

    `design_freedom` is what the degrees of freedom would be with normal errors.
    """

    powered: Estimates
    labels_only: Estimates
    effective_labels: Floats
    design_freedom: Floats


def infer(
    labels: Chunk, imputed: Imputed, sampling: Sampling, is_logistic: bool, is_finite: bool
) -> Inference | None:
    """None if the labelled authors alone give no finite estimate.

    With `is_finite`, the estimand is the value among these very authors, and labels for all of them
    leave no doubt. Without, it is that in a wider population from which their groups were drawn.
    """
    authors, (_, count, terms) = len(sampling.groups), labels.design.shape
    weights = sampling.weights * authors / sampling.weights.sum()
    labels = labels.weighted(weights)
    alone = glm.fit([labels], is_logistic, np.zeros(terms))
    if alone is None:
        return None
    groups, group_of = np.unique(sampling.groups[sampling.labelled], return_inverse=True)
    # Among these very authors, one who was sure to be labelled adds no error.
    chance = np.sqrt(np.maximum(1 - 1 / weights, 0)) if is_finite else 1.0
    leverages, design_freedom = _leverages(alone, labels, group_of)
    design_freedom = np.clip(design_freedom, 1, count - terms)
    inflation = 1 / np.sqrt(1 - leverages)[:, None]
    own = inflation * _sums(group_of, alone.influences(labels), chance)

    stand_ins = imputed.labelled.weighted(weights)
    among_labelled = glm.fit([stand_ins], is_logistic, np.zeros(terms))
    among_all = among_labelled and glm.fit(
        imputed.everyone, is_logistic, among_labelled.coefficients
    )
    correction, proxy, of_others = np.zeros(terms), 0 * own, np.zeros(terms)
    if among_labelled and among_all:
        correction = among_all.coefficients - among_labelled.coefficients
        proxy = _sums(group_of, among_labelled.influences(stand_ins), chance)
        if not is_finite:
            of_groups, of_others = _group_influences(among_all, imputed.everyone, sampling, groups)
            proxy -= of_groups
        proxy *= inflation

    spread = np.square(proxy).sum(axis=0) + of_others
    plain_variances = np.square(own).sum(axis=0)
    spread[spread <= 1e-12 * plain_variances] = np.inf
    power = np.clip((own * proxy).sum(axis=0) / spread, 0, 1)
    # The power is the slope of a regression, and has the HC3 error of one that is read at the
    # correction. Residuals are also too small where an author drew the imputation to their label.
    slopes = (power > 0) * proxy / spread
    drawn = np.bincount(group_of, imputed.leverages) / np.bincount(group_of)
    fitted = np.minimum(slopes * proxy + np.outer(drawn, power), _MOST_FITTED)
    influences = (own - power * proxy) * (1 + correction * slopes) / (1 - fitted)
    variances = np.square(influences).sum(axis=0) + np.square(power) * of_others
    # A model that made no error on a few authors may still make one.
    variances += power * plain_variances / count

    def estimates(values: Floats, variances: Floats, influences: Floats) -> Estimates:
        freedom = np.minimum(design_freedom, _freedom_of_tails(influences, variances))
        return Estimates(values, variances, np.maximum(freedom, 1), influences, groups)

    plain = estimates(alone.coefficients, plain_variances, own)
    powered = estimates(alone.coefficients + power * correction, variances, influences)
    is_kept = is_finite | (powered.margins <= _WIDEST * plain.margins)
    powered = Estimates._make([*map(partial(np.where, is_kept), powered[:-1], plain[:-1]), groups])
    gain = np.divide(powered.variances, plain_variances, np.ones(terms), where=plain_variances > 0)
    floor = is_finite / authors
    effective = 1 / (gain * (1 / count - floor) + floor + 1e-300)
    return Inference(powered, plain, np.minimum(effective, authors), design_freedom)


def _group_influences(
    fit: glm.Fit, everyone: Iterable[Chunk], sampling: Sampling, labelled_groups: Integers
) -> tuple[Floats, Floats]:
    """The labelled groups' influences on the fit to everyone, and the variance from the rest."""
    influences = _sums(sampling.groups, np.vstack([fit.influences(chunk) for chunk in everyone]))
    others = np.delete(influences, labelled_groups, axis=0)
    return influences[labelled_groups], np.square(others).sum(axis=0)


def _sums(groups: Integers, table: Floats, factors: Floats | float = 1.0) -> Floats:
    """From a row per author to a row per group."""
    return np.column_stack([np.bincount(groups, column * factors) for column in table.T])


def _leverages(fit: glm.Fit, labels: Chunk, group_of: Integers) -> tuple[Floats, Floats]:
    """Each group's leverage, and each coefficient's degrees of freedom.

    The first gives the HC2 variance, or CR2 for what is constant within groups. The second is the
    effective number of groups that a coefficient rests on, less one. It is NaN where one group
    alone decides the coefficient, so that no residual shows its error.
    """
    working, rows = fit.working_weights(labels)[0], labels.design[0]
    sizes, moves = np.bincount(group_of, working), rows @ fit.inverse_information
    totals, shifts = (_sums(group_of, table, working) for table in (rows, moves))
    leverages = (totals * shifts).sum(axis=1) / sizes
    parts = _sums(group_of, np.square(moves), working * labels.weights[0])
    freedom = 1 / np.square(parts / parts.sum(axis=0)).sum(axis=0) - 1
    unchecked = (leverages > _MOST_LEVERAGE) / sizes @ np.square(shifts)
    freedom[unchecked > _MOST_UNCHECKED * np.diag(fit.inverse_information)] = np.nan
    return np.minimum(leverages, _MOST_LEVERAGE), freedom


def _freedom_of_tails(influences: Floats, variances: Floats) -> Floats:
    """Satterthwaite's, from the spread of the squares: a few errors make an unsure variance."""
    squares = np.square(influences) / np.where(variances > 0, variances, 1)
    return 2 / (np.square(squares - squares.mean(axis=0)).sum(axis=0) + 1e-12)
