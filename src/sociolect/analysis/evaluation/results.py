"""What an evaluation found, as tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from sociolect import __version__
from sociolect._base.display import Displayed, reporting
from sociolect.analysis.evaluation import breakdowns
from sociolect.analysis.evaluation.trials import Trial
from sociolect.corpus import Corpus
from sociolect.corpus.labels.spelling import natural_order
from sociolect.profiler.recipe import Recipe
from sociolect.stats.intervals import Bootstrap, percentile_interval
from sociolect.stats.measures import HEADLINE_MEASURES, beats_baseline, formulas_of, measure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """Each table has `language`, `split` and `method`; `low` and `high` are a 95% interval.

    Attributes:
        links: A sentence for each kind of link that was found between authors.
        notes: All that a reader of the scores must know, the links included.
    """

    corpus: Corpus
    tested: Corpus
    protocol: str
    recipes: list[Recipe]
    group: str | None
    adapt: bool
    subgroups: dict[str, dict[str, str | None]]
    links: list[str]
    notes: list[str] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    # The same without regard to linked authors, where there are any.
    plain_trials: list[Trial] = field(default_factory=list)

    @property
    def seed(self) -> int:
        return self.recipes[0].seed

    def table(self) -> pl.DataFrame:
        """Every measure beside its baseline and, where authors are linked, the `plain` figure."""
        table = self._collect(_measures)
        if not self.plain_trials:
            return table
        keys = ["language", "split", "method", "target", "measure"]
        plain = self._collect(_measures, self.plain_trials)
        plain = plain.select(*keys, plain="value", plain_low="low", plain_high="high")
        return table.join(plain, on=keys, how="left", nulls_equal=True, maintain_order="left")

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
        found = []
        for first, second in combinations(self.trials, 2):
            if (first.language, first.split) != (second.language, second.split):
                continue
            bootstrap = Bootstrap(first.groups, self.seed)
            ours, theirs = (formulas_of(t.of_authors, HEADLINE_MEASURES) for t in (first, second))
            for target, name in ours:
                if (target, name) in theirs:
                    draws = ours[target, name].draws(bootstrap) - theirs[target, name].draws(
                        bootstrap
                    )
                    row = first.key | {"other": second.method, "target": target, "measure": name}
                    found.append((row, draws))
        rows = [row | percentile_interval(draws, len(found))._asdict() for row, draws in found]
        return _frame(row | {"better": _better(row)} for row in rows)

    def slices(self) -> pl.DataFrame:
        """Accuracy and RMSE within each value of the columns given as `slices`."""

        def within(trial: Trial, seed: int) -> breakdowns.Records:
            for column, value_of in self.subgroups.items():
                values = np.array([value_of[author] or "(empty)" for author in trial.authors])
                for value in sorted(set(values.tolist()), key=natural_order):
                    rows = np.flatnonzero(values == value)
                    predictions = [one.take(rows) for one in trial.of_authors]
                    for one in measure(
                        predictions, Bootstrap(trial.groups[rows], seed), HEADLINE_MEASURES
                    ):
                        yield {"column": column, "slice": value, **one._asdict()}

        return self._collect(within)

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
        return reporting("plots").of_evaluation(self, targets)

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
        tables = [
            self.weak_targets,
            self.differences,
            self.slices,
            self.by_length,
            self.by_confidence,
        ]
        tables += [self.by_true_value, self.reliability, self.confusion]
        tables += [self.searches, self.chosen_settings]
        rows = {"scores": self.table().to_dicts()} | {
            make.__name__: make().to_dicts() for make in tables
        }
        return self.about() | {"links": self.links, "notes": self.notes} | rows

    def _collect(
        self,
        rows_of: Callable[[Trial, int], Iterable[dict[str, Any]]],
        trials: list[Trial] | None = None,
    ) -> pl.DataFrame:
        return _frame(
            trial.key | row for trial in trials or self.trials for row in rows_of(trial, self.seed)
        )


def _measures(trial: Trial, seed: int) -> breakdowns.Records:
    bootstrap = Bootstrap(trial.groups, seed)
    return (one._asdict() for one in measure(trial.of_authors, bootstrap, folds=trial.folds))


def _better(difference: dict[str, Any]) -> str | None:
    if not (difference["low"] > 0 or difference["high"] < 0):
        return None
    is_ahead = (difference["value"] > 0) != (difference["measure"] == "RMSE")
    return difference["method" if is_ahead else "other"]


def _frame(rows: Iterable[dict[str, Any]]) -> pl.DataFrame:
    table = pl.DataFrame(
        list(rows),
        schema_overrides=dict.fromkeys(("language", "better"), pl.String),
        infer_schema_length=None,
    )
    return table.fill_nan(None)
