"""A corpus with labels for some of its authors, as arrays with a row for every author."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.study.cross_fitting import fold_models, folds_for_all
from sociolect.analysis.study.labels import Labels
from sociolect.analysis.study.predicting import Predicted, Predictor, predict_all, were_trained_on
from sociolect.analysis.study.roster import Roster, Wanted, memberships_in
from sociolect.cluster.batches import Batches
from sociolect.corpus import Corpus, Target
from sociolect.corpus.columns import column_key
from sociolect.io import read_corpus
from sociolect.links.groups import group_column, is_ungrouped, link_authors
from sociolect.links.pairs import components, pairs_within
from sociolect.profiler import Profiler
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import without_overlap
from sociolect.stats.prediction_powered.estimator import Sampling

# For each label. More would barely narrow an interval, and their texts would fill the memory.
_MOST_TRAINED_ON = 10_000


class UnknownColumn(SociolectError):
    """Batches hold only the columns that were asked for, so the caller must list the others."""

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no column {name!r}.")
        self.name = name


class Learner(NamedTuple):
    """A ready `model` predicts the labels that it knows. The `recipe` learns any others."""

    model: Profiler | None
    recipe: Recipe
    group: str | None

    def own_name(self, name: str) -> str | None:
        """The ready model's spelling of a target, if it has it."""
        targets = self.model.targets if self.model else {}
        return next((own for own in targets if column_key(own) == column_key(name)), None)

    def classes(self, name: str) -> tuple[str, ...] | None:
        """The ready model's for a target: none for a number, and None if it lacks the target."""
        return self.model.targets.get(self.own_name(name) or "") if self.model else None

    def knows(self, target: Target) -> bool:
        own = self.classes(target.name)
        return own is not None and bool(own) == bool(target.classes)


class Study:
    """`names` are the labels that may be needed, and `columns` and `by` those of the corpus."""

    def __init__(
        self,
        batches: Batches,
        labels: Labels,
        learner: Learner,
        names: Sequence[str],
        columns: Sequence[str] = (),
        by: str | None = None,
    ) -> None:
        self.batches, self.labels, self.learner = batches, labels, learner
        generator, ids = np.random.default_rng(learner.recipe.seed), labels.corpus.authors
        filled = (np.flatnonzero(labels.has_value(name)) for name in names)
        drawn = map(generator.permutation, filled)
        trained_on = {ids[row] for rows in drawn for row in rows[:_MOST_TRAINED_ON]}
        memberships = [name for name in (by, group_column(learner.group)) if name]
        self.roster = Roster.of(batches, Wanted(trained_on, columns, memberships))
        self._rows = self.roster.rows_of(ids)
        self._check_ids()

    def _check_ids(self) -> None:
        absent = [self.labels.corpus.authors[row] for row in np.flatnonzero(self._rows < 0)]
        if len(absent) == len(self._rows):
            raise SociolectError(
                f"No author of the corpus has a label; the labelled ids are: {listing(absent, 3)}. "
                f"Write the ids alike in both, and check {option('author_column')}."
            )
        if absent:
            log.warning(
                f"Labels left out for {counted(len(absent), 'author')} not in the corpus: "
                f"{listing(absent, 3)}."
            )

    def for_everyone(self, target: Target) -> Target:
        """From a row for each row of the labels to one for each author of the corpus."""
        values, present = np.full(len(self.roster), np.nan), self._rows >= 0
        values[self._rows[present]] = target.values[present]
        return replace(target, values=values)

    def sampling(self, targets: Sequence[Target]) -> Sampling:
        """The authors who have all these labels, which have a row for each row of the labels."""
        known = np.all([target.known for target in targets], axis=0)
        rows, weights = self._rows[known], self.labels.weights(known) if known.any() else known[:0]
        return Sampling(rows[rows >= 0], 1.0 * weights[rows >= 0], self.groups)

    def members(self, column: str) -> dict[str, Integers]:
        """The authors under each value of a column."""
        if (key := column_key(column)) in self.roster.memberships:
            return self.roster.members(self.roster.memberships[key])
        raise UnknownColumn(column)

    @cached_property
    def groups(self) -> Integers:
        """Those of the group column, in the corpus or else in the labels."""
        if (column := group_column(self.learner.group)) is None:
            return np.arange(len(self.roster))
        memberships = self.roster.memberships.get(column_key(column))
        if memberships is None:
            if column not in self.labels:
                raise UnknownColumn(column)
            memberships = memberships_in(self.labels.corpus, column)
        rows = self.roster.rows_of(memberships["author"])
        values = memberships["value"].rank("dense").to_numpy()[rows >= 0]
        return components(rows[rows >= 0][pairs_within(values)], len(self.roster))

    def predict(self, targets: Sequence[Target]) -> dict[str, Floats32]:
        """For everyone, by models that never saw them. The targets are as `sampling` takes them."""
        found = {}
        if self.learner.model and (ready := list(filter(self.learner.knows, targets))):
            found = self._by_ready_model(self.learner.model, ready)
            if reused := [one.name for one in ready if one.name not in found]:
                log.warning(
                    f"The model is not used for {listing(reused)}: it knows the labelled authors "
                    "too well, as if it had been trained on some of them. New models are "
                    "cross-fitted to the labels instead."
                )
        if rest := [one for one in targets if one.name not in found]:
            found |= self._cross_fitted(rest)
        return found

    def _by_ready_model(self, model: Profiler, targets: list[Target]) -> dict[str, Floats32]:
        """Without the targets whose labelled authors it seems to have been trained on."""
        corpus = self._labelled_corpus(targets)
        sketches = [one.sketch for one in model.models.values() if one.sketch]
        if corpus and any(sketch.sign_of_overlap(corpus.texts()) for sketch in sketches):
            return {}
        names = {self.learner.own_name(one.name) or "": one for one in targets}
        classes = {name: one.classes for name, one in names.items()}
        one_fold = np.zeros(len(self.roster), np.int64)
        predictor = Predictor([model.models], self.roster.authors, one_fold, classes)
        predicted = predict_all(predictor, self.batches)
        return {
            one.name: predicted.columns[name]
            for name, one in names.items()
            if not were_trained_on(predicted.margins, self.sampling([one]))
        }

    def _cross_fitted(self, targets: list[Target]) -> dict[str, Floats32]:
        corpus, classes = self._labelled_corpus(targets), {t.name: t.classes for t in targets}
        targets = list(map(self.for_everyone, targets))
        if corpus is None or all(one.known.all() for one in targets):
            return Predicted.blank(np.arange(len(self.roster)), classes).columns
        recipe, notes = without_overlap(self.learner.recipe, corpus)
        for note in notes:
            log.warning(note)
        rows, groups = self.roster.rows_of(corpus.authors), self.groups
        if not is_ungrouped(self.learner.group):
            linked = rows[pairs_within(link_authors(corpus, groups[rows]).groups)]
            groups = components(np.vstack([pairs_within(groups), linked]), len(groups))
        labelled = np.flatnonzero(np.any([one.known for one in targets], axis=0))
        folds = folds_for_all(targets, labelled, groups, recipe.seed)
        models = fold_models(corpus, groups[rows], folds[rows], recipe)
        predictor = Predictor(models, self.roster.authors, folds, classes)
        return predict_all(predictor, self.batches).columns

    def _labelled_corpus(self, targets: list[Target]) -> Corpus | None:
        """The authors who have text and any of these labels, if there are any."""
        targets = list(map(self.for_everyone, targets))
        ids = self.roster.authors.filter(np.any([one.known for one in targets], axis=0))
        documents = self.roster.documents.filter(pl.col("author").is_in(ids.implode()))
        if documents.is_empty():
            return None
        corpus = read_corpus(documents, unlabelled=True)
        rows = self.roster.rows_of(corpus.authors)
        return replace(corpus, name=self.labels.name).with_targets(t.take(rows) for t in targets)
