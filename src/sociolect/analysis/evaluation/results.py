"""What an evaluation found, as tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from sociolect import __version__
from sociolect._base.display import Displayed, reporting
from sociolect.analysis.evaluation import breakdowns
from sociolect.analysis.evaluation.comparisons import better, paired
from sociolect.analysis.evaluation.trials import Trial, pool
from sociolect.corpus import Corpus
from sociolect.profiler.recipe import Recipe
from sociolect.stats.intervals import Bootstrap
from sociolect.stats.measures import HEADLINE_MEASURES, beats_baseline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Where one class prevails, accuracy hardly moves and AUC shows the gap.
GAP_MEASURES = (*HEADLINE_MEASURES, "AUC")


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """Each table has `language`, `split` and `method`; `low` and `high` are a 95% interval.

    Attributes:
        by: The column whose values were left out in turn. Each is a `split`; see `pooled`.
        links: A sentence for each kind of link that was found between authors.
        notes: All that a reader of the scores must know, the links included.
    """

    corpus: Corpus
    tested: Corpus
    protocol: str
    recipes: list[Recipe]
    group: str | None
    adapt: bool
    by: str | None
    links: list[str]
    notes: list[str] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    # The same without regard to linked authors, where there are any.
    plain_trials: list[Trial] = field(default_factory=list)
    # For each trial of `by`, a cross-validation of the same texts with as many training authors.
    matched_trials: list[Trial] = field(default_factory=list)

    @property
    def seed(self) -> int:
        return self.recipes[0].seed

    def pooled(self) -> "Evaluation":
        """The values of `by` as one split, in which an author has a text for each of their values.

        Intervals count authors, not texts. Without `by`, this is the evaluation itself.
        """
        if self.by is None:
            return self
        plain = {tuple(one.key.values()): one for one in self.plain_trials}
        unlinked = [plain.get(tuple(one.key.values()), one) for one in self.trials if plain]
        pooled = partial(pool, targets=list(self.corpus.targets.values()))
        return replace(
            self,
            by=None,
            trials=pooled(self.trials),
            plain_trials=pooled(unlinked),
            matched_trials=pooled(self.matched_trials),
        )

    def table(self) -> pl.DataFrame:
        """Every measure beside its baseline.

        Where authors are linked it has the `plain` figure, and with `by` the `cross_validated` one.
        """
        table = self._collect(breakdowns.scores)
        keys = ["language", "split", "method", "target", "measure"]
        for name, trials in ("cross_validated", self.matched_trials), ("plain", self.plain_trials):
            if trials:
                names = {name: "value", f"{name}_low": "low", f"{name}_high": "high"}
                beside = self._collect(breakdowns.scores, trials).select(*keys, **names)
                table = table.join(beside, keys, "left", nulls_equal=True, maintain_order="left")
        return table

    def weak_targets(self) -> pl.DataFrame:
        """The targets on which a method is not shown to beat the baseline."""

        def weak(trial: Trial, seed: int) -> breakdowns.Records:
            bootstrap = Bootstrap(trial.groups, seed)
            for predictions in trial.of_authors:
                if predictions.scored.any() and not beats_baseline(predictions, bootstrap):
                    yield {"target": predictions.truth.name}

        return self._collect(weak)

    def differences(self) -> pl.DataFrame:
        """`method` minus `other` on the same authors, with intervals that all hold at once.

        `better` names a method where the interval shows one to be so.
        """
        pairs = [
            (first.key | {"other": second.method}, first, second)
            for first, second in combinations(self.trials, 2)
            if (first.language, first.split) == (second.language, second.split)
        ]
        rows = paired(pairs, HEADLINE_MEASURES, self.seed)
        return _frame(row | {"better": better(row, row["method"], row["other"])} for row in rows)

    def gaps(self) -> pl.DataFrame:
        """The score with a value of `by` left out minus the cross-validated one, as `differences`.

        A gap is what the model owed to having seen the value: a topic, a genre or a year.
        """
        pairs = zip(self.trials, self.matched_trials, strict=False)
        rows = paired(((one.key, one, other) for one, other in pairs), GAP_MEASURES, self.seed)
        return _frame(row | {"better": better(row, "left out", "cross-validated")} for row in rows)

    def slices(self) -> pl.DataFrame:
        """Accuracy and RMSE within each value of the columns given as `slices`."""
        return self._collect(breakdowns.by_slice)

    def by_length(self) -> pl.DataFrame:
        return self._collect(breakdowns.by_length)

    def by_confidence(self) -> pl.DataFrame:
        return self._collect(breakdowns.by_confidence)

    def by_true_value(self) -> pl.DataFrame:
        return self._collect(breakdowns.by_true_value)

    def reliability(self) -> pl.DataFrame:
        return self._collect(breakdowns.reliability)

    def confusion(self) -> pl.DataFrame:
        return self._collect(breakdowns.confusion)

    def searches(self) -> pl.DataFrame:
        """The settings tried on each training fold's validation authors."""
        return self._collect(lambda trial, _: trial.searches)

    def chosen_settings(self) -> pl.DataFrame:
        """In how many of the training folds each combination of a grid was chosen."""
        sizes = {recipe.name: len(recipe.grid) for recipe in self.recipes}

        def tally(trial: Trial, _: int) -> breakdowns.Records:
            size = sizes[trial.method]
            for tries in (trial.searches[place::size] for place in range(size) if trial.searches):
                chosen = sum(one["chosen"] for one in tries)
                yield {"settings": tries[0]["settings"], "chosen": chosen, "folds": len(tries)}

        return self._collect(tally)

    def plot(self, targets: Sequence[str] | str | None = None) -> "Figure":
        """The scores and the charts of the report: a row for each target, or for those named."""
        return reporting("figures.evaluation").of_evaluation(self, targets)

    def predictions(self) -> pl.DataFrame:
        """Each tested author's held-out prediction."""
        tables = []
        for trial in self.trials:
            whole = trial.predictions.take(np.arange(len(trial.authors)))
            keys = {
                f"trial.{k}" if k in self.corpus.targets else k: v for k, v in trial.key.items()
            }
            cells = [pl.lit(value, pl.String).alias(name) for name, value in keys.items()]
            ids = pl.Series("author", trial.authors).cast(self.tested.ids().dtype)
            tables.append(whole.table(ids, 0, evidence=False).select(*cells, pl.all()))
        return pl.concat(tables, how="diagonal")

    def about(self) -> dict[str, Any]:
        """What is needed to repeat the run."""
        corpora = {"corpus": self.corpus} | (
            {} if self.tested is self.corpus else {"test": self.tested}
        )
        return {
            "sociolect": __version__,
            **{
                k: {"name": c.name, "authors": len(c), "sha256": c.fingerprint()}
                for k, c in corpora.items()
            },
            "protocol": self.protocol,
            "group": self.group,
            "adapt": self.adapt,
            "seed": self.seed,
            "methods": {
                one.name: [asdict(settings) for settings in one.grid] for one in self.recipes
            },
            "sources": [source.name for one in self.recipes for source in one.sources],
            "mask_topics": self.recipes[0].mask_topics,
        }

    def to_dict(self) -> dict[str, Any]:
        """Everything but the predictions, as JSON values."""
        pooled = {} if self.by is None else {"pooled": self.pooled()._tables()}
        return self.about() | {"links": self.links, "notes": self.notes} | self._tables() | pooled

    def _tables(self) -> dict[str, Any]:
        tables = [self.weak_targets, self.differences, self.gaps, self.slices, self.by_length]
        tables += [self.by_confidence, self.by_true_value, self.reliability, self.confusion]
        tables += [self.searches, self.chosen_settings]
        rows = {make.__name__: make().to_dicts() for make in tables}
        return {"scores": self.table().to_dicts()} | rows

    def _collect(
        self,
        rows_of: Callable[[Trial, int], Iterable[dict[str, Any]]],
        trials: list[Trial] | None = None,
    ) -> pl.DataFrame:
        return _frame(
            trial.key | row for trial in trials or self.trials for row in rows_of(trial, self.seed)
        )


def _frame(rows: Iterable[dict[str, Any]]) -> pl.DataFrame:
    table = pl.DataFrame(
        list(rows),
        schema_overrides=dict.fromkeys(("language", "better"), pl.String),
        infer_schema_length=None,
    )
    return table.fill_nan(None)
