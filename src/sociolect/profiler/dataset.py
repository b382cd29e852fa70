"""Authors of one language, ready for a method. Raw features are extracted once for all folds."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from sociolect._base.arrays import Floats32, Integers, Selection
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect._base.wording import option
from sociolect.corpus import Corpus, Target
from sociolect.familiarity.detector import count_style
from sociolect.familiarity.masked import count_masked_style
from sociolect.methods.base import Authors, Features, Method, take
from sociolect.profiler.excerpts import excerpts
from sociolect.text.masking import TopicMask
from sociolect.text.texts import Texts

_CHARACTERS_AT_A_TIME = 2_000_000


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
        if corpus.rates is None:
            texts, owners = _texts_and_excerpts(corpus, seed)
            authors, style_counts = Authors(texts), count_style(texts)
            sizes = np.append(corpus.sizes, texts.lengths[len(corpus) :])
        else:
            authors, style_counts = authors_of(corpus), None
            owners, sizes = np.arange(len(corpus)), corpus.sizes
        return cls(
            list(corpus.targets.values()),
            groups,
            np.unique(corpus.genres, return_inverse=True)[1],
            owners,
            sizes,
            style_counts,
            authors,
            np.arange(len(owners)),
        )

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def texts(self) -> Texts:
        """The authors' whole texts."""
        return Texts.of(self._authors.texts)[self._rows[: len(self)]]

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
        originals = Texts.of(self._authors.texts)[self._rows]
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


def _texts_and_excerpts(corpus: Corpus, seed: int) -> tuple[Texts, Integers]:
    """And the author of each. Only a few are unpacked at a time."""

    def read(rows: slice) -> tuple[Texts, Texts, list[int]]:
        texts = corpus.take(np.arange(rows.start, rows.stop)).texts()
        parts = [excerpts(text, seed) for text in texts]
        owners = [row for row, own in enumerate(parts, rows.start) for _ in own]
        return Texts.packed(texts), Texts.packed([*chain(*parts)]), owners

    found = list(thread_map(read, slices_by_size(corpus.sizes, _CHARACTERS_AT_A_TIME)))
    texts = Texts.joined([*(one[0] for one in found), *(one[1] for one in found)])
    return texts, np.fromiter(chain(range(len(corpus)), *(one[2] for one in found)), np.int64)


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
