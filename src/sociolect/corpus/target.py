"""One attribute of the authors of a corpus."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Mask, one_hot


@dataclass(frozen=True, eq=False)
class Target:
    """A class or a number for each author.

    Attributes:
        name: The label column.
        classes: The classes in natural order; empty for a number.
        values: For each author, the index of the class or the number; NaN if it is missing.
    """

    name: str
    classes: tuple[str, ...]
    values: Floats

    @property
    def is_numeric(self) -> bool:
        return not self.classes

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.values)

    def take(self, rows: Sequence[int] | NDArray[np.integer | np.bool_] | slice) -> "Target":
        """The target for some authors, with all its classes."""
        return replace(self, values=self.values[rows])

    def columns(self) -> Floats:
        """The number as one column, or the classes as one-hot columns. NaN if it is missing."""
        values = self.values[:, None]
        return values if self.is_numeric else one_hot(self.values, len(self.classes)) + 0 * values

    def labels(self) -> list[str | float | None]:
        return [
            None if math.isnan(value) else value if self.is_numeric else self.classes[int(value)]
            for value in self.values.tolist()
        ]
