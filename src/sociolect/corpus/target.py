"""One attribute of the authors of a corpus."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask, one_hot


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

    def without_empty_classes(self) -> "Target":
        if self.is_numeric:
            return self
        present = np.unique(self.values[self.known])
        values = np.where(self.known, np.searchsorted(present, self.values), np.nan)
        return Target(self.name, tuple(self.classes[int(index)] for index in present), values)

    def columns(self) -> Floats:
        """The number as one column, or the classes as one-hot columns. NaN if it is missing."""
        values = self.values[:, None]
        return values if self.is_numeric else one_hot(self.values, len(self.classes)) + 0 * values

    def labels(self) -> list[str | float | None]:
        return [
            None if math.isnan(value) else value if self.is_numeric else self.classes[int(value)]
            for value in self.values.tolist()
        ]

    def class_sizes(self) -> Integers:
        return np.bincount(self.values[self.known].astype(np.int64), minlength=len(self.classes))

    def describe(self) -> dict[str, Any]:
        """JSON values: `kind`, `labelled`, `missing`, and `classes` or `min`, `mean` and `max`."""
        values = self.values[self.known]
        counts = {"labelled": len(values), "missing": len(self.values) - len(values)}
        if not self.is_numeric:
            classes = dict(zip(self.classes, self.class_sizes().tolist(), strict=True))
            return {"kind": "class", **counts, "classes": classes}
        names = ("min", "mean", "max")
        numbers = {name: float(getattr(values, name)()) if len(values) else None for name in names}
        return {"kind": "number", **counts, **numbers}
