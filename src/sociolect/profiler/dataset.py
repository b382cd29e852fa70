"""Authors of one language, ready for a method. Raw features are extracted once for all folds."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sociolect._base.arrays import Floats32, Integers, Selection
from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus import Corpus, Target
from sociolect.familiarity.detector import count_style
from sociolect.familiarity.masked import count_masked_style
from sociolect.methods.base import Authors, Features, Method, take
from sociolect.profiler.excerpts import excerpts
from sociolect.text.masking import TopicMask


@dataclass(frozen=True)
class Dataset:
    """Rows are the authors and then their excerpts; row r was written by author `owners[r]`."""

    targets: list[Target]
    groups: Integers
    genres: Integers
    owners: Integers
    sizes: Integers
    style_counts: Floats32 | None
    # Shared by every part taken from this dataset; `_rows` picks from them.
    _authors: Authors
    _rows: Integers
    _extracted: dict[Any, Features] = field(default_factory=dict)

    @classmethod
    def of(cls, corpus: Corpus, groups: Integers, seed: int) -> "Dataset":
        authors = authors_of(corpus)
        parts = [excerpts(text, seed) for text in authors.texts] if authors.rates is None else []
        extra = [part for own in parts for part in own]
        authors.texts.extend(extra)
        owners = np.append(
            range(len(corpus)), np.repeat(range(len(parts)), [len(own) for own in parts])
        ).astype(np.int64)
        return cls(
            list(corpus.targets.values()),
            groups,
            np.unique(corpus.genres, return_inverse=True)[1],
            owners,
            np.append(corpus.sizes, [len(part) for part in extra]).astype(np.int64),
            count_style(authors.texts) if authors.rates is None else None,
            authors,
            np.arange(len(owners)),
        )

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def texts(self) -> list[str]:
        """The authors' whole texts."""
        return [self._authors.texts[row] for row in self._rows[: len(self)]]

    def features(self, method: Method, excerpts: bool = True) -> Features:
        """The method's raw features of every row, or of the authors alone."""
        rows = self._rows if excerpts else self._rows[: len(self)]
        settings = (getattr(method.settings, name) for name in sorted(method.extraction_settings))
        sources = tuple(source.name for source in method.context.sources)
        key = (sources, type(method), method.context.language, *settings)
        if key not in self._extracted:
            # Keeping one set at a time bounds memory. One with sources may have taken an hour.
            for earlier in [one for one in self._extracted if not one[0]]:
                del self._extracted[earlier]
            self._extracted[key] = extract(method, self._authors)
        if np.array_equal(rows, np.arange(len(self._authors.texts))):
            return self._extracted[key]
        return take(self._extracted[key], rows)

    def masked(self, mask: TopicMask | None) -> "Dataset":
        """The rows as a model with this mask reads them. Their sizes stay the original ones."""
        if mask is None:
            return self
        if self._authors.rates is not None:
            raise SociolectError(
                f"A table of rates has no words to mask. Leave out {option('mask_topics', True)}."
            )
        originals = [self._authors.texts[row] for row in self._rows]
        texts = mask.apply(originals)
        return replace(
            self,
            style_counts=count_masked_style(texts, originals),
            _authors=Authors(texts),
            _rows=np.arange(len(texts)),
            _extracted={},
        )

    def take(self, selection: Selection) -> "Dataset":
        """Some authors, in the order given, with their excerpts."""
        authors, places = np.arange(len(self))[selection], np.full(len(self), -1)
        places[authors] = np.arange(len(authors))
        excerpts = len(self) + np.flatnonzero(places[self.owners[len(self) :]] >= 0)
        rows = np.append(authors, excerpts)
        owners = np.append(np.arange(len(authors)), places[self.owners[excerpts]])
        return replace(
            self,
            targets=[target.take(authors) for target in self.targets],
            groups=self.groups[authors],
            genres=self.genres[authors],
            owners=owners,
            sizes=self.sizes[rows],
            style_counts=None if self.style_counts is None else self.style_counts[rows],
            _rows=self._rows[rows],
        )


def authors_of(corpus: Corpus) -> Authors:
    if corpus.rates is None:
        return Authors(corpus.texts())
    return Authors([""] * len(corpus), {rate.name: rate.to_numpy() for rate in corpus.rates})


def extract(method: Method, authors: Authors) -> Features:
    if authors.rates is not None and not method.reads_rates:
        raise SociolectError(
            f"This method needs text, not a table of rates. Use {option('method', 'liwc')}, or "
            f"leave out {option('rates', True)}."
        )
    return method.extract(authors)
