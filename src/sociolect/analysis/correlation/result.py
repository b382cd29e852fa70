"""The table of correlations, which can also quote and draw its findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from sociolect._base.arrays import Integers
from sociolect._base.display import Displayed, reporting
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing
from sociolect.analysis.correlation.examples import CategoryConcordance, Concordance, Example
from sociolect.analysis.correlation.features import DictionaryPath, FeatureRates
from sociolect.corpus import Corpus, Target
from sociolect.text.lexicons.reading import is_weighted_lexicon
from sociolect.text.privacy import FEWEST_AUTHORS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FALSE_DISCOVERY_RATE = 0.05
IS_FINDING = pl.col("q") < FALSE_DISCOVERY_RATE

# With classes, what one uses less is told as what others use more.
_IS_USED_MORE = pl.col("class").is_null() | (pl.col("r") > 0)


@dataclass(frozen=True, eq=False, repr=False)
class CorrelationStudy:
    """What was tested. `corpus` has only the authors who were."""

    corpus: Corpus
    outcome: Target
    controls: list[str]
    group: str
    min_authors: int
    features: list[FeatureRates]
    is_of_words: bool
    dictionary: DictionaryPath

    @property
    def can_quote(self) -> bool:
        is_scored = self.dictionary is not None and is_weighted_lexicon(self.dictionary)
        return self.corpus.rates is None and not is_scored

    def users(self, names: set[str]) -> Iterator[tuple[str, Integers]]:
        for block in self.features:
            columns = [column for column, name in enumerate(block.names) if name in names]
            values = block.values[:, columns].tocsc()
            for column, own in zip(
                columns, np.split(values.indices, values.indptr[1:]), strict=False
            ):
                yield block.names[column], block.rows[own]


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

    _study: CorrelationStudy | None = None

    @classmethod
    def of(cls, table: pl.DataFrame, study: CorrelationStudy) -> "Correlations":
        result = cls(table)
        result._study = study
        return result

    @property
    def study(self) -> CorrelationStudy:
        if self._study is None:
            raise SociolectError(
                "A copy or part of the table has no corpus. Use the table that correlate returned."
            )
        return self._study

    def _repr_html_(self, **options: bool) -> str:
        if self._study is None:
            return super()._repr_html_(**options)
        return Displayed._repr_html_(self)  # type: ignore[arg-type]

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
        """Up to three sentences for each feature, by different authors who are not named.

        They come from the class that uses it more, or from the authors above or below the mean.

        Args:
            features: Any of those in the table. By default all with q < 0.05.

        Returns:
            A row per sentence: `class`, `feature`, and the text as `before`, `match` and `after`.
        """
        if not self.study.can_quote:
            raise SociolectError("Rates and scores have no sentences. Test words or categories.")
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
        study, found = self.study, {}
        rows = rows.filter(pl.col("authors") >= FEWEST_AUTHORS)
        if not study.can_quote or rows.is_empty():
            return {}
        concordance = (
            Concordance(study.corpus)
            if study.is_of_words
            else CategoryConcordance(study.corpus, study.dictionary)
        )
        users, values = dict(study.users(set(rows["feature"]))), study.outcome.values
        for label, name, r in rows.select("class", "feature", "r").rows():
            if label is None:
                is_of_side = (values - values.mean()) * r > 0
            else:
                is_of_side = values == study.outcome.classes.index(label)
            found[label, name] = concordance.examples(name, users[name][is_of_side[users[name]]])
        return found

    def plot(self) -> "Figure":  # type: ignore[override]
        """Effect against frequency, with the strongest findings labelled."""
        return reporting("figures.scatter").draw(self)
