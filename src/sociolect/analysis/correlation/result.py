"""The table of correlations, which can also quote and draw its findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from sociolect._base.display import reporting
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing
from sociolect.analysis.correlation.examples import Concordance, Example
from sociolect.analysis.correlation.features import Features
from sociolect.corpus import Corpus, Target
from sociolect.text.privacy import FEWEST_AUTHORS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FALSE_DISCOVERY_RATE = 0.05
IS_FINDING = pl.col("q") < FALSE_DISCOVERY_RATE

# With classes, what one uses less is told as what others use more.
_IS_USED_MORE = pl.col("class").is_null() | (pl.col("r") > 0)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What was tested. `corpus` has only the authors who were, and `terms` is None for rates."""

    corpus: Corpus
    outcome: Target
    controls: list[str]
    group: str
    min_authors: int
    terms: Features | None


class Side(NamedTuple):
    """A class, or one direction of a number. `rows` lean that way, and the strongest come first."""

    title: str
    label: str | None
    rows: pl.DataFrame

    @property
    def findings(self) -> pl.DataFrame:
        return self.rows.filter(IS_FINDING)

    @property
    def distinct_findings(self) -> pl.DataFrame:
        return self.findings.filter(pl.col("repeats").is_null())


class Correlations(pl.DataFrame):
    """A Polars frame with a row for each class and feature. Polars' methods give plain frames."""

    _study: Study | None = None

    @classmethod
    def of(cls, table: pl.DataFrame, study: Study) -> "Correlations":
        result = cls(table)
        result._study = study
        return result

    @property
    def study(self) -> Study:
        if self._study is None:
            raise SociolectError(
                "A copy or part of the table has no corpus. Use the table that correlate returned."
            )
        return self._study

    def sides(self) -> list[Side]:
        ranked = self.filter(_IS_USED_MORE).sort(-pl.col("r").abs(), "feature")
        target = self.study.outcome.name
        if self.study.outcome.is_numeric:
            return [
                Side(f"More with higher {target}", None, ranked.filter(pl.col("r") > 0)),
                Side(f"More with lower {target}", None, ranked.filter(pl.col("r") < 0)),
            ]
        return [
            Side(f"More in {target} {label}", label, ranked.filter(pl.col("class") == label))
            for label in self["class"].unique(maintain_order=True)
        ]

    def examples(self, features: Sequence[str] | str | None = None) -> pl.DataFrame:
        """Up to three sentences for each word or phrase, by different authors who are not named.

        They come from the class that uses it more, or from the authors above or below the mean.

        Args:
            features: Any of those in the table. By default all with q < 0.05.

        Returns:
            A row per sentence: `class`, `feature`, and the text as `before`, `match` and `after`.
        """
        if self.study.terms is None:
            raise SociolectError("Only words and phrases have examples, and these are categories.")
        names = [features] if isinstance(features, str) else features
        if unknown := sorted(set(names or ()) - set(self["feature"])):
            raise SociolectError(
                f"Not tested: {listing(unknown)}. Give names from the column feature."
            )
        wanted = IS_FINDING if names is None else pl.col("feature").is_in(list(names))
        rows = self.filter(wanted, _IS_USED_MORE)
        found = self.quote(rows)
        schema = dict.fromkeys(("class", "feature", *Example._fields), pl.String)
        cells = [(*key, *one) for key, own in found.items() for one in own]
        return pl.DataFrame(cells, schema, orient="row")

    def quote(self, rows: pl.DataFrame) -> dict[tuple[str | None, str], list[Example]]:
        """The examples of some rows, by class and feature. What few authors say is not quoted."""
        outcome, terms = self.study.outcome, self.study.terms
        if terms is None or rows.is_empty():
            return {}
        concordance, users = Concordance(self.study.corpus), terms.values.tocsc()
        columns = {name: column for column, name in enumerate(terms.names)}
        found, mean = {}, outcome.values.mean()
        quotable = rows.filter(pl.col("authors") >= FEWEST_AUTHORS)
        for label, name, r in quotable.select("class", "feature", "r").rows():
            authors = users.indices[users.indptr[columns[name]] : users.indptr[columns[name] + 1]]
            values = outcome.values[authors]
            leans = (
                (values - mean) * r > 0 if label is None else values == outcome.classes.index(label)
            )
            found[label, name] = list(concordance.examples(name, authors[leans]))
        return found

    def plot(self) -> "Figure":  # type: ignore[override]
        """Effect against frequency, with the strongest findings labelled."""
        return reporting("scatter.chart").draw(self)
