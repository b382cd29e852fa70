"""From a batch of authors to their rows of predictions. One machine and a cluster both run this."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.corpus import Corpus, Target
from sociolect.io import read_batches, read_corpus
from sociolect.io.formats.text_lists import frame_of_texts, ids_of_texts, is_text_list, refuse_paths
from sociolect.io.options import CorpusLike, TextOptions
from sociolect.profiler.languages import route
from sociolect.profiler.notes import Tally, weak_target_notes
from sociolect.profiler.predictions import Models, Predictions, all_classes


@dataclass(frozen=True)
class Request:
    min_confidence: float = 0
    evidence: bool = False
    for_pan: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise SociolectError(
                f"{option('min_confidence')} is {self.min_confidence:g}. Give a probability, such "
                "as 0.8."
            )
        if self.for_pan and self.min_confidence:
            raise SociolectError(
                f"PAN answers cannot be blank. Leave out {option('min_confidence')} or "
                f"{option('pan')}."
            )


class PredictedBatch(NamedTuple):
    table: pl.DataFrame
    for_pan: pl.DataFrame  # empty unless requested
    tally: Tally


def estimate(models: Models, corpus: Corpus) -> Predictions:
    unknown = np.full(len(corpus), np.nan)
    targets = [Target(name, classes, unknown) for name, classes in all_classes(models).items()]
    estimates = Predictions.blank(targets)
    for language, rows in route(corpus, models).items():
        estimates.enter(rows, models[language], models[language].score(corpus.take(rows)))
    return estimates


def predict_batch(models: Models, request: Request, batch: Corpus) -> PredictedBatch:
    estimates = estimate(models, batch)
    table = estimates.table(batch.ids(), request.min_confidence, request.evidence)
    for_pan = _pan_table(table, batch, models) if request.for_pan else pl.DataFrame()
    return PredictedBatch(table, for_pan, Tally.of(batch, estimates, models))


def opened(corpus: CorpusLike, options: TextOptions) -> AbstractContextManager[Sequence[Corpus]]:
    """Batches of the authors to predict."""
    if not is_text_list(corpus):
        if isinstance(corpus, list | tuple):
            return nullcontext([read_corpus(corpus, **options, unlabelled=True)])
        return read_batches(corpus, **options, unlabelled=True)
    for name in options.keys() - {"lang"}:
        raise SociolectError(f"{option(name)} does not apply to a list of texts. Leave it out.")
    refuse_paths(corpus)
    return nullcontext([read_corpus(frame_of_texts(corpus), **options, unlabelled=True)])


def in_order(tables: Iterable[pl.DataFrame], corpus: CorpusLike) -> pl.DataFrame:
    """One table, in the order of the ids or of a list of texts."""
    table = pl.concat(tables, how="vertical_relaxed").sort("author")
    return table.with_columns(ids_of_texts(corpus)) if is_text_list(corpus) else table


def with_notes(
    models: Models, request: Request, batches: Iterable[PredictedBatch]
) -> Iterator[PredictedBatch]:
    """Pass the batches on, and tell the user what limits their answers."""
    if (request.evidence or request.min_confidence) and not any(all_classes(models).values()):
        name = "evidence" if request.evidence else "min_confidence"
        raise SociolectError(f"{option(name)} is for classes, and the model has only numbers.")
    for note in weak_target_notes(models):
        log.warning(note)
    tally = Tally()
    for batch in batches:
        tally.add(batch.tally)
        yield batch
    tally.report(models, request.evidence)
    if request.for_pan and (tally.without_text or tally.languages):
        log.warning(
            "In the PAN answers, authors with no estimate have the commonest class or the mean."
        )


def _pan_table(predictions: pl.DataFrame, corpus: Corpus, models: Models) -> pl.DataFrame:
    """PAN wants an answer for everyone, so blanks get the commonest training class, or the mean."""
    only = next(iter(models)) if len(models) == 1 else None
    languages = [language or only for language in corpus.languages]
    columns = {"author": corpus.authors, "lang": languages, "genre": corpus.genres}
    table = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    largest_first = sorted(models.items(), key=lambda pair: -pair[1].authors)
    for name in all_classes(models):
        guesses = {
            key: m.targets[name].commonest() for key, m in largest_first if name in m.targets
        }
        fallback = next(iter(guesses.values()))
        fill = pl.Series([guesses.get(language, fallback) for language in languages])
        table = table.with_columns(predictions[name].fill_null(fill))
    return table
