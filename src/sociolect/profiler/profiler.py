"""Learn attributes from labelled authors, and estimate them for others."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from pathlib import Path
from typing import Any, Self

import polars as pl

from sociolect import __version__, methods
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log, track
from sociolect._base.wording import option
from sociolect.corpus import Corpus
from sociolect.io import read_corpus
from sociolect.links.groups import AUTO, author_groups
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.inference import Request, estimate, predict_batch, with_notes
from sociolect.profiler.languages import route, training_routes, with_enough_groups
from sociolect.profiler.monolingual import MonolingualModel, RawScores
from sociolect.profiler.notes import weak_target_notes
from sociolect.profiler.predictions import UNFAMILIAR, Predictions, all_classes, column_names
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.storage.container import read_state, write_state
from sociolect.profiler.training import train
from sociolect.stats.measures import Measure

# Enough authors to adapt to; later batches are a random part of the corpus like the first.
_MOST_AUTHORS_TO_ADAPT = 20_000
_FEWEST_AUTHORS_TO_ADAPT = 30


class Profiler:
    """A model of every target of a corpus, in each of its languages.

    Args:
        method: One of `sociolect.methods.NAMES`.
        settings: The method's settings. A list of values is a grid, searched on validation authors.
        group: A column whose groups of authors stay together when authors are held out. "auto"
            keeps together only authors found to be linked, and "none" nobody.
        device: Where the `cnn` method runs.
    """

    def __init__(
        self,
        method: str = methods.DEFAULT,
        settings: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        group: str | None = AUTO,
        device: str = "auto",
    ) -> None:
        self.method = method
        self.settings = settings
        self.seed = seed
        self.group = group
        self.device = device

    def fit(self, corpus: Any) -> Self:
        """Learn from a Corpus, or from anything that `read_corpus` takes."""
        recipe = Recipe.of(self.method, self.settings, self.seed, self.device)
        corpus = read_corpus(corpus)
        routes = training_routes(corpus)
        _check_column_names(corpus)
        recipe.announce(int(corpus.sizes.sum()), len(corpus.targets))
        linked = author_groups(corpus, self.group)
        for reason in linked.reasons:
            log.warning(
                f"{reason} They are held out together; {option('group', 'none')} would not."
            )
        routes, models = with_enough_groups(routes, linked.groups, 2), {}
        for language, rows in track(routes.items(), "Training"):
            dataset = Dataset.of(corpus.take(rows), linked.groups[rows], self.seed)
            models[language] = train(dataset, recipe, language, assess=True)
        self.models_: dict[str | None, MonolingualModel] = models
        self.edition_: str | None = corpus.edition
        self.links_: list[str] = linked.reasons
        self.version_: str = __version__
        self.warn_of_weak_targets()
        return self

    @property
    def models(self) -> dict[str | None, MonolingualModel]:
        """The fitted model of each language."""
        if not hasattr(self, "models_"):
            raise SociolectError("This Profiler is not trained. Call fit, or use sociolect.load.")
        return self.models_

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

    def warn_of_weak_targets(self) -> None:
        for note in weak_target_notes(self.models):
            log.warning(note)

    def predict(
        self, corpus: Any, *, min_confidence: float = 0, evidence: bool = False, adapt: bool = False
    ) -> pl.DataFrame:
        """A row per author, in the order of their ids.

        Args:
            min_confidence: Leave a class blank where its probability is lower than this.
            evidence: Add each class's log10 likelihood ratio against the other classes.
            adapt: First adapt the model to this corpus; see `adapted`.
        """
        batches = [read_corpus(corpus, unlabelled=True)]
        model = self.adapted(batches) if adapt else self
        (table,) = model.predict_batches(batches, min_confidence=min_confidence, evidence=evidence)
        return table

    def predict_batches(
        self, batches: Iterable[Corpus], *, min_confidence: float = 0, evidence: bool = False
    ) -> Iterator[pl.DataFrame]:
        """A table for each batch from `read_batches`, for input larger than memory."""
        request = Request(min_confidence, evidence)
        answered = (predict_batch(self.models, request, batch) for batch in batches)
        return (one.table for one in with_notes(self.models, answered))

    def estimate(self, corpus: Corpus) -> Predictions:
        """The predictions as arrays, with no notes."""
        return estimate(self.models, corpus)

    def adapted(self, batches: Iterable[Corpus]) -> Self:
        """A copy whose scores are re-centred on unlabelled authors, such as those of a new genre.

        This assumes that they have the class shares and means of the training authors.
        """
        raws: dict[str | None, list[RawScores]] = {}
        seen = 0
        for batch in batches:
            for language, rows in route(batch, self.models).items():
                raws.setdefault(language, []).append(self.models[language].score(batch.take(rows)))
            if (seen := seen + len(batch)) >= _MOST_AUTHORS_TO_ADAPT:
                break
        joined = {language: RawScores.join(parts) for language, parts in raws.items()}
        check_enough_to_adapt(max((len(one.sizes) for one in joined.values()), default=0))
        adapted = copy(self)
        adapted.models_ = dict(self.models)
        for language, raw in joined.items():
            if len(raw.sizes) >= _FEWEST_AUTHORS_TO_ADAPT:
                adapted.models_[language] = self.models[language].adapted(raw)
            else:
                log.warning(f"Not adapted to {language}, which has only {len(raw.sizes)} authors.")
        return adapted

    def save(self, path: str | Path) -> None:
        """Write the model as one file, which replaces an earlier one only when it is whole."""
        models = [model.state() for model in self.models.values()]
        about = {"sociolect": self.version_, "edition": self.edition_, "links": self.links_}
        made_with = {"method": self.method, "seed": self.seed, "group": self.group}
        write_state({**about, **made_with, "models": models}, path)


def load(path: str | Path, device: str = "auto") -> Profiler:
    """Read a saved model. No code in the file can run."""
    with read_state(path) as state:
        name, seed = state["method"], state["seed"]
        models = [MonolingualModel.restore(one, name, seed, device) for one in state["models"]]
        settings = vars(models[0].method.settings).copy()
        profiler = Profiler(name, settings, seed=seed, group=state["group"], device=device)
        profiler.models_ = {model.method.context.language: model for model in models}
        profiler.edition_, profiler.links_ = state["edition"], state["links"]
        profiler.version_ = state["sociolect"]
    return profiler


def check_enough_to_adapt(authors: int) -> None:
    if authors < _FEWEST_AUTHORS_TO_ADAPT:
        raise SociolectError(
            f"{option('adapt', True)} needs at least {_FEWEST_AUTHORS_TO_ADAPT} authors of a "
            f"language, not {authors}. Give more authors, or leave out {option('adapt', True)}."
        )


def _check_column_names(corpus: Corpus) -> None:
    taken = {"author", UNFAMILIAR}
    for name, target in corpus.targets.items():
        for column in name, *column_names(name, target.classes, evidence=True):
            if column in taken:
                raise SociolectError(
                    f"The predictions for {name!r} would have a second column {column!r}. "
                    f"Rename that column of {corpus.name}."
                )
            taken.add(column)
