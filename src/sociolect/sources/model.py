"""Another trained model as a source."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sociolect._base.arrays import Floats32
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.corpus import Corpus
from sociolect.methods.base import Authors
from sociolect.methods.source import ColumnGroup, Source
from sociolect.sources.overlap import sign_of_overlap

if TYPE_CHECKING:
    from sociolect.profiler.monolingual import MonolingualModel

# Characters that one thread scores at a time.
_BATCH_SIZE = 1 << 20


class ModelSource(Source):
    """Its columns are each target's blended scores: log odds, or a standardised number.

    They come before the limits of the calibration, which would flatten another genre's scores. A
    target that did not beat its baseline has zeros.
    """

    kind = "model"

    def __init__(self, name: str, languages: "list[MonolingualModel]") -> None:
        self.name, self.languages = name, languages
        self.groups = [
            ColumnGroup(target.name, target.classes, len(target.classes) or 1)
            for model in languages
            for target in model.targets.values()
        ]
        self.uses_device = any(
            one.method.uses_device_with(one.method.context.sources) for one in languages
        )

    def for_language(self, language: str | None) -> "ModelSource":
        """If it lacks the language, the held-out authors decide what its others are worth."""
        own = [model for model in self.languages if model.method.context.language == language]
        return ModelSource(self.name, own) if own else self

    def columns(self, texts: Sequence[str]) -> Floats32:
        sizes = np.array([len(text) for text in texts])

        def of_batch(rows: slice) -> Floats32:
            columns = []
            for model in self.languages:
                authors = Authors(model.masked(list(texts[rows])))
                scores = model.method.score(model.method.extract(authors))
                for name, target in model.targets.items():
                    blended = target.calibration.blend.apply(scores[name], sizes[rows])
                    level = blended.mean(axis=1, keepdims=True) if target.classes else 0
                    columns.append((blended - level) * target.beats_baseline)
            return np.hstack(columns, dtype=np.float32)

        limit = sizes.sum() + 1 if self.uses_device else _BATCH_SIZE
        return np.vstack(list(thread_map(of_batch, slices_by_size(sizes, limit))))

    def sign_of_overlap(self, corpus: Corpus) -> str | None:
        for model in self.languages:
            if sign := sign_of_overlap(model, corpus):
                return sign
            for inner in model.method.context.sources:
                if sign := inner.sign_of_overlap(corpus):
                    return f"of its own source {inner.name}, {sign}"
        return None
