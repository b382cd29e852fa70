"""One path from any source to a Corpus."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.corpus.columns import FILE, ROW
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.labels.maps import parse_maps
from sociolect.io.applicability import check_options_apply
from sociolect.io.assembly import assemble
from sociolect.io.bytes.failures import reading
from sociolect.io.formats.frames import INDEX, check_ids_are_whole, packed, stack
from sociolect.io.opening import open_source
from sociolect.io.options import CorpusLike, CorpusOptions, LabelOptions, ReadOptions
from sociolect.io.rows import standardise, with_authors, with_clean_text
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
    corpus = corpus_of_pieces([with_clean_text(one) for one in source.pieces], source, settings)
    if not (settings.unlabelled or settings.scoring or settings.damaged_ids):
        log.info("\n  ".join(corpus.summary()))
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
    _check_distinct(given)
    if [one for one in (*given, options.labels) if isinstance(one, str)].count("-") > 1:
        raise SociolectError("Standard input can be read only once. Give a file for one of them.")
    parse_maps(options.maps)  # A mistake in one is reported before the long read.
    names = ["the frame"] if len(given) == 1 else [f"frame {n + 1}" for n in range(len(given))]
    sources = [open_source(item, options, name) for item, name in zip(given, names, strict=True)]
    merged = with_labels(sources, options)
    merged.pieces = standard_pieces(sources, merged, options)
    return merged


def with_labels(sources: Sequence[Source], options: ReadOptions) -> Source:
    """A source with no pieces yet, that stands for these and the labels file."""
    labels = []
    if options.labels is not None:
        takes_columns = any("columns" in source.takes for source in sources)
        own = replace(options, columns=()) if takes_columns or options.alongside else options
        labels.append(_labels_source(options.labels, own))
    merged = merge_labels(", ".join(source.name for source in sources), [*labels, *sources])
    check_options_apply(merged, options)
    return merged


def read_labels(given: Any, options: ReadOptions) -> Source:
    """A table with a row per author, or a PAN truth file, as a source with only labels."""
    return _labels_source(given, replace(options, columns=()))


def _labels_source(given: Any, options: ReadOptions) -> Source:
    options = replace(options, scoring=True, labels=None, text_column=None)
    source = open_source(given, options, "the frame of labels")
    if source.is_table:
        with reading(source.name):
            pieces = [piece.drop("text", strict=False) for piece in source.pieces]
            key = options.author_key
            # Every pandas frame has an index, which may be just the row numbers.
            if pieces and "author" in pieces[0] and (key not in pieces[0] or key == INDEX):
                key, source.takes = "author", source.takes - {"author_column"}
            tables = [with_authors(piece, key, source) for piece in pieces]
        source.labels = stack(tables) if tables else None
    source.takes -= {"text_column"}
    if source.labels is None or not source.labels.height:
        raise SociolectError(
            f"{source.name} holds no labels. Give a table with a row per author, or a truth file."
        )
    if not options.damaged_ids:
        check_ids_are_whole(source.labels["author"], source.name)
    return source


def _check_distinct(given: Sequence[Any]) -> None:
    if not given:
        raise SociolectError("No corpus was given. Give a path, or a pandas or Polars frame.")
    paths = [Path(item).resolve() for item in given if isinstance(item, str | os.PathLike)]
    if len(set(paths)) < len(paths):
        twice = next(path for path in paths if paths.count(path) > 1)
        raise SociolectError(f"{twice} is given twice, which would double its texts. Give it once.")


def standard_pieces(
    sources: list[Source], merged: Source, options: ReadOptions
) -> Iterator[pl.DataFrame]:
    labelled = None if merged.labels is None else merged.labels["author"].unique()
    labels_give_genre = merged.labels is not None and "genre" in merged.labels
    example, any_labelled, left_out = None, False, 0
    for source, genre in zip(sources, _default_genres(sources), strict=True):
        with reading(source.name):
            for piece in source.pieces:
                piece = standardise(piece, source, options) if source.is_table else piece
                if not piece.height:
                    continue
                example = example or piece["author"][0]
                if labelled is not None and (options.labelled_only or not any_labelled):
                    has_label = piece["author"].is_in(labelled.implode())
                    any_labelled = any_labelled or has_label.any()
                    if options.labelled_only:
                        left_out += int((~has_label).sum())
                        piece = _compact(piece.filter(has_label))
                yield piece if labels_give_genre else _with_genre(piece, genre)
        merged.id_types |= source.id_types if source.is_table else {pl.String()}
        merged.notes += [note for note in source.notes if note not in merged.notes]
    if left_out:
        merged.notes.append(f"{counted(left_out, 'row')} of authors without labels left out")
    if labelled is not None and example and not (any_labelled or options.unlabelled):
        raise SociolectError(
            f"No author of {merged.name} has a label: its ids are like {listing([example])}, "
            f"those of the labels like {listing(labelled.sort(), 2)}. Write the ids alike in "
            f"both, and check {option('author_column')}."
        )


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
