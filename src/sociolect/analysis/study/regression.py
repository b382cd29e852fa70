"""A regression in which some variables are known only for the labelled authors."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing
from sociolect.analysis.study import checks
from sociolect.analysis.study.formula import Design, Formula
from sociolect.analysis.study.results import LABELS_ONLY, Fitted, Regression
from sociolect.analysis.study.study import Study
from sociolect.analysis.study.variables import read_variables
from sociolect.corpus import Target
from sociolect.stats.prediction_powered.estimator import Imputed, Inference, Sampling, infer
from sociolect.stats.prediction_powered.glm import Chunk
from sociolect.stats.prediction_powered.imputation import (
    Imputation,
    covariate_leverages,
    impute,
    scenario_count,
    scenarios,
)

# The numbers in one chunk of the design. A design of one chunk is kept between passes.
CHUNK_CELLS = 4_000_000
# More terms than this add more noise than help to an imputation.
_MOST_COVARIATES = 15


def estimate_regression(formula: Formula, study: Study) -> Regression:
    labels, covariates = read_variables(formula, study)
    everyones = list(map(study.for_everyone, labels))
    problem = RegressionProblem(formula, everyones, covariates, study.sampling(labels))
    return problem.table(problem.infer(study.predict(labels)))


class RegressionProblem:
    """The authors who have every covariate. All that can be wrong shows before any training."""

    def __init__(
        self,
        formula: Formula,
        labels: Sequence[Target],
        covariates: Sequence[Target],
        sampling: Sampling,
    ) -> None:
        self.formula, self.authors = formula, _complete(labels, covariates, sampling)
        self.sampling = sampling.take(self.authors)
        labelled = self.sampling.labelled
        self.labels = [one.take(self.authors) for one in labels]
        self.covariates = [one.take(self.authors).without_empty_classes() for one in covariates]
        checks.check_sample(formula, self.labels, self.covariates, self.sampling)
        # Classes that no labelled author has are dropped, also from a model's predictions.
        self.seen = [np.unique(one.values[labelled]).astype(int) for one in self.labels]
        self.labels = [_among(one, labelled) for one in self.labels]
        variables = {one.name: one for one in (*self.labels, *self.covariates)}
        # To fix centres and knots, each labelled author lends labels to as many as they stand for.
        ends = np.cumsum(self.sampling.weights) / self.sampling.weights.sum()
        lenders = labelled[np.searchsorted(ends, (np.arange(len(self)) + 0.5) / len(self))]
        lenders[labelled] = labelled
        values = {one.name: one.values[lenders] for one in self.labels}
        self.design = Design(formula, variables, values | self._covariates_of(slice(None)))
        values = {name: one.values[labelled] for name, one in variables.items()}
        self.truth = Chunk.certain(*self.design.evaluate(values))
        checks.check_design(formula, self.design, self.truth)

    def __len__(self) -> int:
        return len(self.authors)

    def _covariates_of(self, authors: Integers | slice) -> dict[str, Floats]:
        return {one.name: one.values[authors] for one in self.covariates}

    def infer(self, predictions: Mapping[str, Floats32]) -> Inference:
        names = [one.name for one in self.labels]
        known = self.design.columns_without(names, _MOST_COVARIATES)
        imputations = []
        for target, seen in zip(self.labels, self.seen, strict=True):
            own = predictions[target.name][self.authors][:, seen if target.classes else [0]]
            imputations.append(impute(target, own, self.sampling, known))
        # If only the outcome is imputed, the regression itself absorbs the covariates' part.
        is_predictor = not set(names).isdisjoint(self.formula.uses(self.formula.right))
        leverages = is_predictor * covariate_leverages(known, self.sampling)
        chunks = _Chunks(self, imputations)
        if len(self) * chunks.cells_each <= CHUNK_CELLS:
            whole = chunks.of(slice(None))
            imputed = Imputed([whole], whole.take(self.sampling.labelled), leverages)
        else:
            imputed = Imputed(chunks, chunks.of(self.sampling.labelled), leverages)
        found = infer(self.truth, imputed, self.sampling, bool(self.design.event), is_finite=False)
        if found is None:
            raise SociolectError("The labelled authors give no estimate. Simplify the formula.")
        return found

    def table(self, found: Inference) -> Regression:
        estimate, low, high = found.powered.intervals().T
        columns = {"term": self.design.terms, "estimate": estimate, "low": low, "high": high}
        columns["p"] = found.powered.p_values()
        columns |= dict(zip(LABELS_ONLY, found.labels_only.intervals().T, strict=True))
        columns["effective_labels"] = np.where(
            np.isnan(low), np.nan, found.effective_labels.round()
        )
        table = pl.DataFrame(columns).fill_nan(None).cast({"effective_labels": int})
        if blank := table.filter(pl.col("low").is_null())["term"].to_list():
            log.warning(
                f"No interval for {listing(blank)}: each rests on one labelled author or group. "
                "Label more authors, or merge rare classes."
            )
        labelled, groups = len(self.sampling.labelled), len(found.powered.groups)
        fitted = Fitted(
            self.formula.text,
            self.design.event,
            [one.name for one in self.labels],
            len(self),
            labelled,
            groups if groups < labelled else None,
            bool(np.ptp(self.sampling.weights) > 1e-9 * self.sampling.weights.max()),
        )
        return Regression.of(table, fitted)


class _Chunks:
    """The design of all authors under every scenario, made anew for each pass."""

    def __init__(self, problem: RegressionProblem, imputations: list[Imputation]) -> None:
        self._problem, self._imputations = problem, imputations
        self.cells_each = scenario_count(problem.labels) * (len(problem.design.terms) + 2)

    def __iter__(self) -> Iterator[Chunk]:
        step = max(CHUNK_CELLS // self.cells_each, 1)
        return (self.of(slice(at, at + step)) for at in range(0, len(self._problem), step))

    def of(self, authors: Integers | slice) -> Chunk:
        problem = self._problem
        labels, chances = zip(*scenarios(self._imputations, authors), strict=True)
        values = {
            t.name: np.concatenate([own[n] for own in labels]) for n, t in enumerate(problem.labels)
        }
        values |= {
            one.name: np.tile(one.values[authors], len(chances)) for one in problem.covariates
        }
        design, outcome = problem.design.evaluate(values)
        weights = np.array(chances)
        # A term such as 1 / x may be undefined between the labels. Any number does in its place.
        design, outcome = (np.nan_to_num(one, posinf=0, neginf=0) for one in (design, outcome))
        return Chunk(design.reshape(*weights.shape, -1), outcome.reshape(weights.shape), weights)


def _complete(
    labels: Sequence[Target], covariates: Sequence[Target], sampling: Sampling
) -> Integers:
    is_complete = np.all([np.ones(len(sampling.groups)), *(t.known for t in covariates)], axis=0)
    if lacking := [one.name for one in covariates if not one.known.all()]:
        count = counted(int((~is_complete).sum()), "author")
        log.warning(f"Left out {count} with no value of {' or '.join(lacking)}.")
    if partly := int(np.any([one.known for one in labels], axis=0).sum() - len(sampling.labelled)):
        log.warning(
            f"{counted(partly, 'author')} with only some of the labels "
            f"({listing(one.name for one in labels)}) count as unlabelled."
        )
    return np.flatnonzero(is_complete)


def _among(target: Target, labelled: Integers) -> Target:
    """With only these authors' labels, and only their classes."""
    values = np.full(len(target.values), np.nan)
    values[labelled] = target.values[labelled]
    return Target(target.name, target.classes, values).without_empty_classes()
