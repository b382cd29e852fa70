"""Polars frames that print as the commands show them. Polars' methods give plain frames."""

from typing import TYPE_CHECKING, NamedTuple, Self

import polars as pl

from sociolect._base.display import Displayed, reporting
from sociolect._base.errors import SociolectError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LABELS_ONLY = ("labels_only", "labels_only.low", "labels_only.high")
# Before a value, it names the column of the differences from that value.
MINUS = "minus."


class _Result(pl.DataFrame):
    # Some of Polars' methods keep the class, but not what else is known.
    _is_whole = False

    def __str__(self) -> str:
        return Displayed.__repr__(self) if self._is_whole else super().__str__()  # type: ignore[arg-type]

    def _repr_html_(self, **options: bool) -> str:
        if self._is_whole:
            return Displayed._repr_html_(self)  # type: ignore[arg-type]
        return super()._repr_html_(**options)

    def _plotted(self, painter: str) -> "Figure":
        if not self._is_whole:
            raise SociolectError("A copy or part of the table cannot be drawn. Use the whole.")
        return getattr(reporting("figures.forest"), painter)(self)


class Shares(_Result):
    """`by` names the column that divides the authors; differences are from its `references`."""

    by: str | None
    references: list[str]

    @classmethod
    def of(cls, table: pl.DataFrame, by: str | None, references: list[str]) -> Self:
        result = cls(table)
        result.by, result.references, result._is_whole = by, references, True
        return result

    def plot(self) -> "Figure":  # type: ignore[override]
        """Each share with its interval, beside that of the labels alone."""
        return self._plotted("of_shares")


class Fitted(NamedTuple):
    """What a table of coefficients rests on.

    Attributes:
        event: In a logistic regression, what the log odds are of.
        labels: The variables that only the labelled authors have.
        groups: How many of them the labelled authors are in, if a column groups them.
    """

    formula: str
    event: str | None
    labels: list[str]
    authors: int
    labelled: int
    groups: int | None
    is_weighted: bool


class Regression(_Result):
    """A row per coefficient."""

    fitted: Fitted

    @classmethod
    def of(cls, table: pl.DataFrame, fitted: Fitted) -> Self:
        result = cls(table)
        result.fitted, result._is_whole = fitted, True
        return result

    def plot(self) -> "Figure":  # type: ignore[override]
        """Each coefficient with its interval, beside that of the labels alone."""
        return self._plotted("of_regression")


class Sheet(_Result):
    """A row per author to label. `needed` has the labels that each class needs for the `margin`."""

    authors: int
    margin: float | None
    needed: pl.DataFrame | None

    @classmethod
    def of(
        cls, table: pl.DataFrame, authors: int, margin: float | None, needed: pl.DataFrame | None
    ) -> Self:
        result = cls(table)
        result.authors, result.margin, result.needed = authors, margin, needed
        result._is_whole = True
        return result
