"""Authors, their documents and their labels."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from logging import INFO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import slices_by_size
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.corpus.attributes import Attributes, commonest
from sociolect.corpus.author_rows import AuthorRows, rows_among
from sociolect.corpus.cleaning import DOCUMENT_BREAK
from sociolect.corpus.columns import FILE, PAN_TARGETS, ROW, column_key
from sociolect.corpus.conflicts import Conflict
from sociolect.corpus.labels.spelling import normalise_label, normalise_language
from sociolect.corpus.notes import EXAMPLES, Note, log_notes, note_lines
from sociolect.corpus.summary import counts_in_words, tally, target_line
from sociolect.corpus.target import Target

_CHARACTERS_AT_A_TIME = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Authors in the order of their ids, whatever the order of the files or rows they came from.

    Attributes:
        name: The sources, for messages.
        authors: The ids, unique and sorted.
        targets: The chosen labels by name.
        sizes: Characters per author; 0 means no usable text.
        edition: The PAN edition, which decides the form of answer files.
        rates: Numeric columns with a row per author, if they were read in place of text.
        conflicts: The labels that were read as missing because an author's rows disagree.
    """

    name: str
    authors: list[str]
    targets: dict[str, Target]
    sizes: Integers
    edition: str | None
    rates: pl.DataFrame | None
    conflicts: tuple[Conflict, ...]
    _documents: AuthorRows
    _attributes: Attributes
    _default_language: str | None
    _id_type: pl.DataType
    _notes: tuple[Note, ...]

    def __len__(self) -> int:
        return len(self.authors)

    def __repr__(self) -> str:
        return "\n  ".join(self.summary())

    @property
    def documents(self) -> pl.DataFrame:
        """The cleaned, non-empty documents, sorted by author and then by text."""
        return self._documents.frame.drop(FILE, ROW)

    @cached_property
    def languages(self) -> list[str | None]:
        """The language of most of each author's documents."""
        mapped = self._attributes.speller("lang")
        tables = (self._documents, *self._attributes.tables)
        found = commonest(tables, "lang", lambda cell: normalise_language(mapped(cell) or ""))
        return [language or self._default_language for language in found]

    @cached_property
    def genres(self) -> list[str]:
        """The genre of most of each author's documents."""
        spell = self._attributes.speller("genre", as_label=True)
        found = commonest((self._documents, *self._attributes.tables), "genre", spell)
        return [genre or "unknown" for genre in found]

    def ids(self) -> pl.Series:
        """The `author` column of a table of results: integers, if the source's ids were."""
        ids = pl.Series("author", self.authors, pl.String)
        typed = ids.cast(self._id_type, strict=False)
        # A labels file may have added ids that are no such integers.
        return typed if typed.cast(pl.String).equals(ids) else ids

    def texts(self) -> list[str]:
        """Each author's documents, sorted and joined by DOCUMENT_BREAK."""
        documents, offsets = self._documents.frame["text"], self._documents.offsets
        lengths = np.where(self._documents.counts, self.sizes + self._documents.counts, 0)
        texts = []
        for part in slices_by_size(lengths, _CHARACTERS_AT_A_TIME):
            own = documents[offsets[part.start] : offsets[part.stop]]
            joined = own.str.join(DOCUMENT_BREAK).item()
            bounds = [0, *lengths[part].cumsum().tolist()]
            texts += [joined[start : max(start, end - 1)] for start, end in pairwise(bounds)]
        return texts

    def take(self, rows: Sequence[int] | NDArray[np.integer | np.bool_]) -> "Corpus":
        """The authors at some ascending positions, or those that a mask marks."""
        rows = np.arange(len(self))[rows if isinstance(rows, np.ndarray) and rows.size else [*rows]]
        if (np.diff(rows) <= 0).any():
            raise SociolectError(
                "A Corpus holds each author once, in the order of the ids. Give ascending "
                "positions, or a mask."
            )
        if len(rows) == len(self):
            return self
        return replace(
            self,
            authors=[self.authors[row] for row in rows.tolist()],
            targets={name: target.take(rows) for name, target in self.targets.items()},
            sizes=self.sizes[rows],
            rates=None if self.rates is None else self.rates[rows],
            conflicts=(),
            _documents=self._documents.take(rows),
            _attributes=self._attributes.take(rows),
            _notes=(),
        )

    def positions(self, authors: Sequence[str]) -> Integers:
        """Where these authors, who must be in the corpus, stand in it."""
        return rows_among(pl.Series(self.authors, dtype=pl.String), authors)

    def with_targets(self, targets: Iterable[Target]) -> "Corpus":
        return replace(self, targets={target.name: target for target in targets})

    @property
    def columns(self) -> list[str]:
        """The names, in lower case, that `column` and `target` can find in the source."""
        return self._attributes.columns

    def column(self, name: str) -> list[str | None]:
        """Each author's value in a column that does not vary; for any other, see `Covariate`."""
        match column_key(name):
            case "author":
                return list(self.authors)
            case "lang":
                return list(self.languages)
            case "genre":
                return list(self.genres)
        return self._attributes.column(self._attributes.key_of(name))

    def target(self, name: str) -> Target:
        """Any column as a Target, chosen or not. `name:class` and `name:number` force the kind."""
        if name in self.targets:
            return self.targets[name]
        (target,), conflicts = self._attributes.targets([name])
        log_notes(self.name, (one.note() for one in conflicts if one not in self.conflicts))
        return target

    @property
    def label_names(self) -> tuple[str, ...]:
        """The source's label columns, whether targets or not, in the order of `label_rows`."""
        return self._attributes.label_names

    def label_rows(self) -> list[tuple[str | None, ...]]:
        """All of each author's labels in the source, before any map, whether targets or not."""
        columns = [
            commonest(self._attributes.tables, key, partial(normalise_label, key))
            for key in self.label_names
        ]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self)

    def all_values(self, column: str) -> Mapping[tuple[int, str], int]:
        """Each pair of an author's position and a value, with the number of rows that have it."""
        if self.is_constant(column):
            return {(row, value): 1 for row, value in enumerate(self.column(column)) if value}
        return self._attributes.all_values(self._attributes.key_of(column))

    def is_constant(self, column: str) -> bool:
        """Whether a column holds for a whole author, whatever their rows say."""
        dropped = self.label_names if self._attributes.drop_conflicts else ()
        return column_key(column) in ("author", "lang", *map(column_key, self.targets), *dropped)

    def with_documents(self, wanted: pl.Series) -> "Corpus":
        """Only the rows of `documents` that a mask marks, and only their authors."""
        documents = self._documents.filter(wanted)
        corpus = replace(self, _documents=documents, sizes=characters(documents), _notes=())
        return corpus.take(np.flatnonzero(documents.counts))

    def fingerprint(self) -> str:
        """A SHA-256 of the ids, texts or rates, and labels."""
        names = sorted(self.targets)
        digest = hashlib.sha256(json.dumps(names).encode())
        for part in slices_by_size(self.sizes, _CHARACTERS_AT_A_TIME):
            some = self.take(np.arange(part.start, part.stop))
            labels = [some.targets[name].labels() for name in names]
            rates = [] if some.rates is None else some.rates.to_dicts()
            contents = [json.dumps(row, sort_keys=True) for row in rates] or some.texts()
            for author, content, *own in zip(some.authors, contents, *labels, strict=True):
                digest.update(json.dumps([author, own, len(content)]).encode() + content.encode())
        return digest.hexdigest()

    def summary(self) -> list[str]:
        """What was read, and what was left out or guessed."""
        notes = note_lines([self._without_text(), *self._notes])
        return [*self.overview(), *(line for _, line in notes)]

    def log(self, with_overview: bool) -> None:
        """Log the summary. Who gives no overview says what became of authors without text."""
        if with_overview and log.isEnabledFor(INFO):  # Counting the genres takes time.
            log.info("\n  ".join(self.overview()))
        log_notes(self.name, [self._without_text(), *self._notes] if with_overview else self._notes)

    def _without_text(self) -> Note:
        rows = np.flatnonzero(self.sizes == 0)
        return Note("without text", len(rows), "author", [self.authors[n] for n in rows[:EXAMPLES]])

    def overview(self) -> list[str]:
        contents = (
            f"{counted(self._documents.frame.height, 'document')}, "
            f"{counted(int(self.sizes.sum()), 'character')}"
            if self.rates is None
            else counted(self.rates.width, "rate")
        )
        lines = [f"{self.name}: {counted(len(self), 'author')}, {contents}"]
        if any(self.languages):
            lines.append(f"languages: {counts_in_words(tally(self.languages))}")
        if len(set(self.genres)) > 1:
            lines.append(f"genres: {counts_in_words(tally(self.genres))}")
        return lines + [target_line(name, one.describe()) for name, one in self.targets.items()]

    def require_targets(self) -> None:
        if self.targets:
            return
        columns = [name for name in self._attributes.columns if name not in ("lang", "genre")]
        remedy = (
            f"Choose with {option('targets')} among its columns: {listing(columns, 30)}."
            if columns
            else (
                f"Give a table with a row per author, or a PAN truth file, with {option('labels')}."
            )
        )
        raise SociolectError(
            f"{self.name} has no labels in a column named {listing(PAN_TARGETS)}. {remedy}"
        )


def characters(documents: AuthorRows) -> Integers:
    return documents.sums(documents.frame["text"].str.len_chars().to_numpy())
