"""One path from any source to a Corpus."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from logging import INFO, WARNING
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.keywords import expand_keywords
from sociolect._base.wording import listing, option
from sociolect.corpus.columns import FILE, PAN_TARGETS, ROW
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.labels.maps import parse_maps
from sociolect.corpus.notes import EXAMPLES, Note, log_notes
from sociolect.io.applicability import check_options_apply
from sociolect.io.assembly import assemble
from sociolect.io.bytes.failures import reading
from sociolect.io.formats.frames import packed, stack
from sociolect.io.formats.text_lists import is_pandas_series, is_text_list
from sociolect.io.ids import check_ids_are_whole, check_most_rows_have_ids
from sociolect.io.opening import open_source
from sociolect.io.options import (
    EACH_ROW,
    INDEX,
    CorpusLike,
    CorpusOptions,
    LabelOptions,
    ReadOptions,
)
from sociolect.io.rows import author_key, table_rows, with_clean_text
from sociolect.io.source import Source, merge_labels


@expand_keywords
def read_corpus(*sources: CorpusLike, **options: Unpack[CorpusOptions]) -> Corpus:
    """Read paths, `-` for standard input, or pandas or Polars frames, as one corpus.

    Equal ids are one person. `ReadOptions` explains the options. A Corpus is returned as it is, or
    with the `targets` that are named.
    """
    if len(sources) == 1 and isinstance(sources[0], list | tuple):
        sources = tuple(sources[0])
    settings = ReadOptions.of(options)
    if len(sources) == 1 and isinstance(sources[0], Corpus):
        return already_read(sources[0], options)
    source = open_sources(sources, settings)
    pieces = [with_clean_text(piece, settings, source.notes) for piece in source.pieces]
    corpus = corpus_of_pieces(pieces, source, settings)
    corpus.log(with_overview=not (settings.unlabelled or settings.scoring or settings.auditing))
    return corpus


def already_read(corpus: Corpus, options: Mapping[str, Any]) -> Corpus:
    """Of the options that a user gives, only the choice of targets can still take effect."""
    for name in (*LabelOptions.__annotations__, "labelled_only"):
        if options.get(name) is not None and options[name] is not False:
            raise SociolectError(
                f"{option(name)} does not apply to {corpus.name}, which is read already. Give it "
                "to read_corpus with the source."
            )
    targets = ReadOptions.of(options).targets
    return corpus.with_targets(map(corpus.target, targets)) if targets else corpus


def corpus_of_pieces(pieces: list[pl.DataFrame], source: Source, options: ReadOptions) -> Corpus:
    """The Corpus of all the cleaned pieces of a source. Empties the list, to free its memory."""
    if not pieces and options.scoring and source.labels is not None:
        pieces.append(source.labels.select("author", FILE, ROW, text=pl.lit(None, pl.String)))
    if not pieces:
        raise no_rows(source.name)
    rows = stack(pieces)
    pieces.clear()
    return assemble(rows, source, options)


def no_rows(name: str) -> SociolectError:
    return SociolectError(f"{name} has no rows. Give a table with a row per document.")


def open_sources(given: Sequence[Any], options: ReadOptions) -> Source:
    """All the sources and the labels file as one, whose pieces lack only cleaning."""
    if not given:
        raise SociolectError("No corpus was given. Give a path, or a pandas or Polars frame.")
    _check_distinct([one for one in given if isinstance(one, str | os.PathLike)])
    if [one for one in (*given, options.labels) if isinstance(one, str)].count("-") > 1:
        raise SociolectError("Standard input can be read only once. Give a file for one of them.")
    parse_maps(options.maps)  # A mistake in one is reported before the long read.
    names = ["the frame"] if len(given) == 1 else [f"frame {n + 1}" for n in range(len(given))]
    sources = [open_source(item, options, name) for item, name in zip(given, names, strict=True)]
    if len(sources) > 1:  # A folder or a pattern may hold a file that another holds too.
        _check_distinct([table.name for source in sources for table in source.tables])
    merged, options = with_labels(sources, options)
    merged.pieces = standard_pieces(sources, merged, options)
    return merged


def with_labels(sources: Sequence[Source], options: ReadOptions) -> tuple[Source, ReadOptions]:
    """A source with no pieces yet that stands for these and the labels, and how to read them."""
    labels = []
    if options.labels is not None:
        takes_columns = any("columns" in source.takes for source in sources)
        own = replace(options, columns=()) if takes_columns or options.alongside else options
        labels.append(_labels_source(options.labels, own))
    merged = merge_labels(", ".join(source.name for source in sources), [*labels, *sources])
    check_options_apply(merged, options)
    if options.author_column and labels and "author_column" in labels[0].takes:
        options = replace(options, author_column=(*options.author_column, "author"))
    return merged, options


def read_labels(given: Any, options: ReadOptions) -> Source:
    """A table with a row per author, or a PAN truth file, as a source with only labels."""
    source = _labels_source(given, replace(options, columns=()))
    log_notes(source.name, source.notes)
    return replace(source, notes=[])


def _labels_source(given: Any, options: ReadOptions) -> Source:
    options = replace(options, scoring=True, labels=None, text_column=(), named_only=False)
    source = open_source(_as_table(given), options, "the frame of labels")
    source.takes -= {"text_column"}
    if source.is_table:
        # Row numbers are the last resort: they would match anyone.
        keys = sorted([*options.author_keys, "author"], key=lambda key: key in (INDEX, EACH_ROW))
        own = replace(options, author_column=keys)
        with reading(source.name):
            source.pieces = [_with_short_names(piece, options) for piece in source.pieces]
            for piece in source.pieces[:1]:
                if author_key(piece, source.name, own) not in options.author_keys:
                    source.takes -= {"author_column"}
            tables = list(table_rows(source, own))
        check_most_rows_have_ids(source.notes)
        source.labels = stack(tables).drop("text") if tables else None
    if source.labels is None or not source.labels.height:
        raise SociolectError(
            f"{source.name} holds no labels. Give a table with a row per author, or a truth file."
        )
    if not options.auditing:
        check_ids_are_whole(source.labels["author"], source.name)
    return source


def _as_table(labels: Any) -> Any:
    """Only a named index is surely of ids: row numbers would match anyone."""
    if not (isinstance(labels, Mapping) or is_text_list(labels)):
        return labels
    if is_pandas_series(labels) and None not in (labels.name, labels.index.name):
        return labels.to_frame()
    raise SociolectError(
        f"{option('labels')} is a {type(labels).__name__}, but must name both the authors and the "
        "label. Give one file, or a frame such as DataFrame({'author': ids, 'party': values})."
    )


def _with_short_names(labels: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    """A nested label such as `about.gender` is `gender`, if it is the only one."""
    names = {}
    for key in {*PAN_TARGETS, *options.target_keys}.difference(labels.columns):
        nested = [name for name in labels.columns if name.endswith(f".{key}")]
        if len(nested) == 1 and nested[0] not in options.named_keys:
            names[nested[0]] = key
    return labels.rename(names)


def _check_distinct(paths: Sequence[str | os.PathLike[str]]) -> None:
    for path, times in Counter(user_path(one).resolve() for one in paths).most_common(1):
        if times > 1:
            raise SociolectError(
                f"{path} is given twice, which would double its texts. Give it once."
            )


def standard_pieces(
    sources: list[Source], merged: Source, options: ReadOptions, is_whole: bool = True
) -> Iterator[pl.DataFrame]:
    """The rows of all the sources. `merged` gets their notes. A part cannot judge the whole."""
    labelled = unseen = None if merged.labels is None else merged.labels["author"].unique()
    labels_give_genre = merged.labels is not None and "genre" in merged.labels
    example = None
    for source, genre in zip(sources, _default_genres(sources), strict=True):
        known = len(source.notes)
        with reading(source.name):
            for piece in table_rows(source, options) if source.is_table else source.pieces:
                if not piece.height:
                    continue
                example = example or piece["author"][0]
                if labelled is not None and options.labelled_only:
                    rows = piece.height
                    piece = _compact(piece.filter(pl.col("author").is_in(labelled.implode())))
                    words = "of authors without labels left out"
                    merged.notes.append(Note(words, rows - piece.height, "row", level=INFO))
                if unseen is not None and len(unseen):
                    unseen = unseen.filter(~unseen.is_in(piece["author"].implode()))
                yield piece if labels_give_genre else _with_genre(piece, genre)
        merged.id_types |= source.id_types if source.is_table else {pl.String()}
        merged.notes += source.notes[known:]
        if is_whole:
            check_most_rows_have_ids(source.notes)
    if is_whole and example and labelled is not None and unseen is not None:
        _account_for_labels(merged, example, unseen.sort(), len(unseen) == len(labelled), options)


def _account_for_labels(
    source: Source, example: str, unseen: pl.Series, are_all: bool, options: ReadOptions
) -> None:
    if are_all and not options.unlabelled:
        raise SociolectError(
            f"No author of {source.name} has a label: its ids are like {listing([example])}, "
            f"those of the labels like {listing(unseen, 2)}. Write the ids alike in "
            f"both, and check {option('author_column')}."
        )
    if not options.scoring:
        # One labels file may serve a corpus and its test corpus.
        level = INFO if options.alongside and not are_all else WARNING
        examples = unseen.head(EXAMPLES).to_list()
        source.notes.append(Note("without text", len(unseen), "label", examples, level))


def _compact(piece: pl.DataFrame) -> pl.DataFrame:
    """Filtered strings still point into the whole piece, and would keep all of it in memory."""
    return pl.read_ipc_stream(packed(piece))


def _default_genres(sources: Sequence[Source]) -> list[str]:
    """The name of each source, as short as keeps them apart."""
    short = [Path(source.name).resolve().name.partition(".")[0].lower() for source in sources]
    return short if len(set(short) - {""}) == len(short) else [source.name for source in sources]


def _with_genre(piece: pl.DataFrame, default: str) -> pl.DataFrame:
    has_own = "genre" in piece and piece["genre"].count()
    return piece if has_own else piece.with_columns(genre=pl.lit(default, pl.Categorical))
