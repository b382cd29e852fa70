"""Many texts in little memory. One emoji makes Python keep a whole text at four bytes a sign."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers


@dataclass(frozen=True, eq=False, repr=False)
class Texts(Sequence[str]):
    """A sequence of strings that an array of rows can index too."""

    _stored: NDArray[np.object_]  # each a string, or its UTF-8
    lengths: Integers

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        """The same strings, with no copy."""
        if isinstance(texts, Texts):
            return texts
        return cls(np.fromiter(texts, object), np.fromiter(map(len, texts), np.int64))

    @classmethod
    def packed(cls, texts: Sequence[str]) -> "Texts":
        stored = (text if text.isascii() else text.encode() for text in texts)
        return cls(np.fromiter(stored, object), cls.of(texts).lengths)

    @classmethod
    def joined(cls, parts: Iterable["Texts"]) -> "Texts":
        columns = zip(*((one._stored, one.lengths) for one in (cls.of([]), *parts)), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[str]:
        return map(_unpacked, self._stored)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return _unpacked(self._stored[rows])
        return Texts(self._stored[rows], self.lengths[rows])


def _unpacked(stored: str | bytes) -> str:
    return stored if isinstance(stored, str) else stored.decode()
