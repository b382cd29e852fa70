"""What the columns of a source, and its labels file, say about each author."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.author_rows import AuthorRows
from sociolect.corpus.columns import (
    FILE,
    NEVER_LABELS,
    column_key,
    no_such_column,
    split_target,
    visible,
)
from sociolect.corpus.conflicts import Cell, Conflict, conflict_error
from sociolect.corpus.labels.interpretation import make_target
from sociolect.corpus.labels.maps import Rule, apply_rules
from sociolect.corpus.labels.spelling import check_separators, normalise_label, respelled
from sociolect.corpus.target import Target

Speller = Callable[[str], str | None]


@dataclass(frozen=True, eq=False)
class Attributes:
    """Columns are interpreted only when asked for, so an unused one can hold anything."""

    source: str
    tables: tuple[AuthorRows, ...]
    label_names: tuple[str, ...]
    rules: Mapping[str, list[Rule]]
    drop_conflicts: bool

    def __len__(self) -> int:
        return len(self.tables[0].offsets) - 1

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for table in self.tables for name in table.frame.columns)
        return [name for name in names if name not in NEVER_LABELS]

    def take(self, authors: NDArray[np.integer]) -> "Attributes":
        return replace(self, tables=tuple(table.take(authors) for table in self.tables))

    def key_of(self, name: str) -> str:
        if column_key(name) not in self.columns:
            raise SociolectError(
                f"{no_such_column(self.source, name, self.columns)} Name one of these, or add a "
                f"table that has the column with {option('labels')}."
            )
        return column_key(name)

    def speller(self, key: str, as_label: bool = False) -> Speller:
        """How to read a column. Other columns than labels, such as groups, keep their spelling."""
        rules = self.rules.get(key, [])

        def spell(written: str) -> str | None:
            if not (as_label or rules or key in self.label_names):
                return visible(written) or None
            label = normalise_label(key, written)
            return None if label is None else apply_rules(rules, label)

        return cache(spell)

    def column(self, key: str) -> list[str | None]:
        values, conflicts = self._values(key, self.speller(key))
        if conflicts and not (self.drop_conflicts and key in self.label_names):
            raise conflict_error(conflicts, key in self.label_names)
        return values

    def all_values(self, key: str) -> Counter[tuple[int, str]]:
        """On how many rows of any table, with text or without, each author has each value."""
        spell, rows = self.speller(key, as_label=key == "genre"), Counter[tuple[int, str]]()
        for table in self.tables:
            for author, written, count, _ in table.distinct(key):
                if (value := spell(written)) is not None:
                    rows[author, value] += count
        return rows

    def of_rows(self, key: str, rows: AuthorRows) -> pl.Series:
        """Each row's value. One that an author has on just some rows, and alone, holds for all."""
        values = respelled(rows.frame[key], self.speller(key, as_label=key == "genre"))
        if not values.has_nulls():
            return values
        sole: dict[int, str | None] = {}
        for author, value in self.all_values(key):
            sole[author] = None if author in sole else value
        filling = pl.Series([sole.get(author) for author in range(len(self))], dtype=pl.String)
        return values.fill_null(filling.gather(rows.owners))

    def targets(self, requests: Iterable[str]) -> tuple[list[Target], list[Conflict]]:
        """Columns as targets, and the conflicts that became missing labels."""
        columns, conflicts = [], []
        for name, kind in map(split_target, requests):
            key = self.key_of(name)
            labels, own = self._values(key, self.speller(key, as_label=True))
            columns.append((key, name, kind, labels))
            conflicts += own
        if conflicts and not self.drop_conflicts:
            raise conflict_error(conflicts, are_labels=True)
        return [self.interpret(*column) for column in columns], conflicts

    def _values(self, key: str, spell: Speller) -> tuple[list[str | None], list[Conflict]]:
        """The one value that each author has, on however many rows; None if these disagree."""
        values: list[str | None] = [None] * len(self)
        first_seen: dict[int, Cell] = {}
        pairs: dict[int, tuple[Cell, Cell]] = {}
        for table in self.tables:
            for author, written, _, row in table.distinct(key):
                value = spell(written)
                if value is None or value == values[author]:
                    continue
                if author in first_seen:
                    pairs.setdefault(author, (first_seen[author], (table, row)))
                    values[author] = None
                else:
                    values[author], first_seen[author] = value, (table, row)
        return values, [Conflict.of(key, pairs)] if pairs else []

    def interpret(self, key: str, name: str, kind: str | None, labels: list[str | None]) -> Target:
        rules, source = self.rules.get(key, []), self._source_of(key)
        target = make_target(source, name, kind, labels, rules)
        if target.is_numeric or any(rule.ranges for rule in rules):
            check_separators(source, name, self.spellings(key))
        return target

    def spellings(self, key: str) -> set[str]:
        """Every value of a column, as it was written."""
        columns = (table.frame[key] for table in self.tables if key in table.frame)
        return {value for cells in columns for value in cells.drop_nulls().unique().cast(pl.String)}

    def _source_of(self, key: str) -> str:
        """The file to correct: that of the labels, if the documents lack the column."""
        documents, *labels = (table.frame for table in self.tables)
        if key in documents or not labels:
            return self.source
        return ", ".join(labels[0][FILE].unique(maintain_order=True))


def commonest(tables: tuple[AuthorRows, ...], key: str, spell: Speller) -> list[str | None]:
    """Each author's commonest value in the first table that has one; a tie goes alphabetically."""
    values: list[str | None] = [None] * len(tables[0].counts)
    spell = cache(spell)
    for table in tables:
        votes: Counter[tuple[int, str]] = Counter()
        for author, written, count, _ in table.distinct(key):
            if values[author] is None and (value := spell(written)) is not None:
                votes[author, value] += count
        for author, value in sorted(votes, key=lambda vote: (-votes[vote], vote)):
            values[author] = values[author] or value
        if None not in values:
            break
    return values
