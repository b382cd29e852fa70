"""Learn attributes from labelled authors, and estimate them for others."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

import polars as pl

from sociolect import __version__, methods
from sociolect._base.display import Displayed
from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import log, track
from sociolect._base.wording import option
from sociolect.corpus import Corpus
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, TargetOptions, TextOptions
from sociolect.links.groups import AUTO, author_groups, group_column
from sociolect.profiler.adaptation import adapted
from sociolect.profiler.inference import (
    Request,
    estimate,
    in_order,
    opened,
    predict_batch,
    with_notes,
)
from sociolect.profiler.languages import training_routes
from sociolect.profiler.monolingual import FittedModel, MonolingualModel
from sociolect.profiler.notes import weak_target_notes
from sociolect.profiler.predictions import (
    Predictions,
    all_classes,
    check_column_names,
)
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import sources_for, without_overlap
from sociolect.profiler.storage import read_model, write_model
from sociolect.profiler.storage.migrations import migrated
from sociolect.profiler.storage.schema import VERSION, model_of, state_of
from sociolect.profiler.training import datasets_of, train_languages
from sociolect.sources.opening import Use
from sociolect.stats.measures import Measure


class Profiler(Displayed):
    """A model of every target of a corpus, in each of its languages.

    Args:
        method: One of `sociolect.methods.NAMES`.
        settings: The method's settings. A list of values is a grid, searched on validation authors.
        use: Sources to blend in: model files, weighted lexicons, and encoders as a folder or
            "hf:NAME". One that was trained on these same authors is left out.
        mask_topics: Learn from style alone: all but the commonest words are masked, also in every
            text that the model reads later.
        group: A column whose groups of authors stay together when authors are held out. "auto"
            keeps together only authors found to be linked, and "none" nobody.
        device: Where the `cnn` method or an encoder runs.
    """

    def __init__(
        self,
        method: str = methods.DEFAULT,
        settings: Mapping[str, Any] | None = None,
        *,
        use: Use = None,
        mask_topics: bool = False,
        seed: int = 0,
        group: str | None = AUTO,
        device: str = "auto",
    ) -> None:
        self.method = method
        self.settings = settings
        self.use = use
        self.mask_topics = mask_topics
        self.seed = seed
        self.group = group
        self.device = device

    @expand_keywords
    def fit(self, corpus: CorpusLike, **options: Unpack[TargetOptions]) -> Self:
        """Learn from a path, a frame or a Corpus, or from a list of paths or frames.

        `targets` names the label columns. The other options are those of `read_corpus`.
        """
        sources = sources_for([self.method], self.use, self.device)
        recipe = Recipe.of(
            self.method, self.settings, self.seed, self.device, sources, self.mask_topics
        )
        keep, labelled_only = group_column(self.group), "labels" in options
        corpus = read_corpus(corpus, **options, keep=keep, labelled_only=labelled_only)
        routes = training_routes(corpus)
        check_column_names(corpus)
        recipe, notes = without_overlap(recipe, corpus)
        for note in notes:
            log.warning(note)
        recipe.announce(int(corpus.sizes.sum()), len(corpus.targets))
        linked = author_groups(corpus, self.group)
        for reason in linked.reasons:
            log.warning(
                f"{reason} They are held out together; {option('group', 'none')} would not."
            )
        datasets, edition = datasets_of(corpus, routes, linked.groups, self.seed), corpus.edition
        del corpus  # It takes twice the memory of the datasets.
        languages = train_languages(datasets, recipe, assess=True)
        self.model_ = FittedModel(__version__, self.group, edition, linked.reasons, languages)
        for note in weak_target_notes(self.models):
            log.warning(note)
        return self

    @property
    def fitted(self) -> FittedModel:
        """What was trained or loaded, whatever was done to the parameters since."""
        if not hasattr(self, "model_"):
            raise SociolectError("This Profiler is not trained. Call fit, or use sociolect.load.")
        return self.model_

    @property
    def models(self) -> dict[str | None, MonolingualModel]:
        """The fitted model of each language."""
        return self.fitted.models

    @property
    def targets(self) -> dict[str, tuple[str, ...]]:
        """Each target's classes; none for a number."""
        return all_classes(self.models)

    @property
    def scores(self) -> pl.DataFrame:
        """The scores on held-out training authors, with 95% intervals and baselines."""
        rows = [(language, *one) for language, m in self.models.items() for one in m.measures]
        schema = {"language": pl.String, **Measure.__annotations__}
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)

    @expand_keywords
    def predict(
        self,
        corpus: CorpusLike,
        *,
        min_confidence: float = 0,
        evidence: bool = False,
        adapt: bool = False,
        **options: Unpack[TextOptions],
    ) -> pl.DataFrame:
        """A row per author, in the order of their ids. `sociolect.predict` also writes files.

        Args:
            corpus: A path, a frame or a Corpus. Or a list or Series with a string, or a list of
                documents, for each author: the rows then keep their order and a Series' index.
            min_confidence: Leave a class blank where its probability is lower than this.
            evidence: Add each class's log10 likelihood ratio against the other classes.
            adapt: First adapt the model to this corpus; see `adapted`.
            options: Those of `read_corpus`.
        """
        with opened(corpus, options) as batches:
            model = self.adapted(batches) if adapt else self
            tables = model.predict_batches(
                batches, min_confidence=min_confidence, evidence=evidence
            )
            return in_order(tables, corpus)

    def predict_batches(
        self, batches: Iterable[Corpus], *, min_confidence: float = 0, evidence: bool = False
    ) -> Iterator[pl.DataFrame]:
        """A table for each batch from `read_batches`, for input larger than memory."""
        request = Request(min_confidence, evidence)
        predicted = map(partial(predict_batch, self.models, request), track(batches, "Predicting"))
        return (one.table for one in with_notes(self.models, request, predicted))

    def estimate(self, corpus: Corpus) -> Predictions:
        """The predictions as arrays, with no notes."""
        return estimate(self.models, corpus)

    def adapted(self, batches: Iterable[Corpus]) -> Self:
        """A copy whose scores are re-centred on unlabelled authors, such as those of a new genre.

        This assumes that they have the class shares and means of the training authors.
        """
        return self.of(adapted(self.fitted, batches))

    def save(self, path: str | Path) -> None:
        """Write one file, for its owner alone, which replaces an earlier one only when whole."""
        write_model(self.fitted, path)

    @classmethod
    def of(cls, model: FittedModel) -> Self:
        context, settings = model.context, asdict(model.languages[0].method.settings)
        profiler = cls(
            context.method, settings, seed=context.seed, group=model.group, device=context.device
        )
        profiler.use = [source.name for source in context.sources] or None
        profiler.mask_topics = model.languages[0].mask is not None
        profiler.model_ = model
        return profiler

    # A pickle holds what a model file does: no training text, tagger or memory of a GPU.
    def __getstate__(self) -> dict[str, Any]:
        state = vars(self).copy()
        if model := state.pop("model_", None):
            state["stored"] = state_of(model), VERSION, model.context.device
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if stored := vars(self).pop("stored", None):
            self.model_ = model_of(migrated(*stored[:2]), stored[2])


def load(path: str | Path, device: str = "auto") -> Profiler:
    """Read a saved model. No code in the file can run."""
    return Profiler.of(read_model(path, device))
