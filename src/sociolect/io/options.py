"""What a user can say about how to read a source."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypedDict

from sociolect._base.keywords import INTERNAL
from sociolect.corpus.columns import PAN_TARGETS, column_key, split_target

# A path, a pattern, "-" for standard input, a pandas or Polars frame, or a Corpus.
CorpusLike = Any

# Author columns that a table need not have: any pandas index, and the place of each row.
INDEX, EACH_ROW = "index", "row"


class TextOptions(TypedDict, total=False):
    """The options for reading authors and their texts. `ReadOptions` explains each."""

    author_column: Sequence[str] | str | None
    text_column: Sequence[str] | str | None
    labels: Any
    columns: Sequence[str] | str | None
    encoding: str | None
    lang: str | None
    rates: bool


class LabelOptions(TextOptions, total=False):
    maps: Sequence[str] | str | None
    drop_conflicts: bool


class TargetOptions(LabelOptions, total=False):
    targets: Sequence[str] | str | None


class CorpusOptions(TargetOptions, total=False):
    keep: Sequence[str] | str | None
    labelled_only: bool
    unlabelled: bool
    scoring: Annotated[bool, INTERNAL]
    auditing: Annotated[bool, INTERNAL]
    alongside: Annotated[Sequence[CorpusLike], INTERNAL]


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `read_corpus` and `read_batches`.

    Attributes:
        targets: Label columns, each as `name`, `name:class` or `name:number`. By default, the
            columns with PAN's names.
        author_column: The column of ids, if it is not `author`. Of several names, each table takes
            the first that it has. `index` is a pandas frame's index, and `row` makes each row
            an author.
        text_column: The column of texts, if it is not `text`, or several, each a document.
        labels: A table with a row per author (a path or a frame), or a PAN truth file.
        columns: The column names of a table that has no header.
        encoding: The encoding of text files, if it is detected wrongly.
        maps: Changes to labels, such as `age:50-64,65-xx=50-xx` or `score:-99=NA`.
        drop_conflicts: Read a label as missing where an author's rows disagree about it.
        keep: Other columns that will be needed. `read_batches` drops the rest.
        lang: The language of authors whose source gives none.
        rates: Read numeric columns, such as LIWC's output, in place of text.
        labelled_only: Keep only the authors that `labels` lists.
        unlabelled: Do not interpret labels, so that a faulty one cannot stop a prediction.
        scoring: Read for the labels: no text is needed, and every labelled author is kept.
        auditing: Accept rounded ids and conflicting labels, so that `check` can list them.
        alongside: Other sources that get the same options, such as a test corpus. An option that
            only they can use is no error.
        named_only: Other columns than those with a meaning need not be read.
    """

    targets: Sequence[str] = ()
    author_column: Sequence[str] = ()
    text_column: Sequence[str] = ()
    labels: Any = None
    columns: Sequence[str] = ()
    encoding: str | None = None
    maps: Sequence[str] = ()
    drop_conflicts: bool = False
    keep: Sequence[str] = ()
    lang: str | None = None
    rates: bool = False
    labelled_only: bool = False
    unlabelled: bool = False
    scoring: bool = False
    auditing: bool = False
    alongside: Sequence[CorpusLike] = ()
    named_only: bool = False

    def __post_init__(self) -> None:
        for name in ("targets", "author_column", "text_column", "columns", "maps", "keep"):
            given = getattr(self, name)
            is_one = isinstance(given, str | int)  # pandas may name a column by a number.
            listed = [given] if is_one else () if given is None else given
            items = tuple(str(item) for item in listed if item != "" or name == "columns")
            if name == "columns" and len(items) == 1:
                items = tuple(items[0].split(","))
            object.__setattr__(self, name, items)
        others = tuple(other for other in self.alongside if other is not None)
        object.__setattr__(self, "alongside", others)
        if isinstance(self.labels, os.PathLike):
            object.__setattr__(self, "labels", os.fspath(self.labels))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        return cls(**options)

    @cached_property
    def author_keys(self) -> list[str]:
        return list(map(column_key, self.author_column)) or ["author"]

    @cached_property
    def text_keys(self) -> list[str]:
        return list(dict.fromkeys(map(column_key, self.text_column))) or ["text"]

    @property
    def needs_text(self) -> bool:
        return not (self.rates or self.scoring)

    @property
    def target_keys(self) -> list[str]:
        return [column_key(split_target(request)[0]) for request in self.targets]

    @cached_property
    def named_keys(self) -> set[str]:
        """Every column that has a meaning, by its name or by these options."""
        names = {
            *self.author_keys,
            *self.text_keys,
            "author",
            "text",
            "lang",
            "genre",
            *PAN_TARGETS,
        }
        return names.union(self.target_keys, map(column_key, self.keep))
