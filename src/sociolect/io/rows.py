"""Pieces of any table in one shape: `author`, `text` and other columns that can be read as text."""

from collections.abc import Iterator
from contextlib import suppress
from logging import INFO

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import in_command, listing, option, place
from sociolect.corpus.cleaning import clean_documents
from sociolect.corpus.columns import FILE, ROW, column_key, no_such_column
from sociolect.corpus.notes import Note
from sociolect.io import limits
from sociolect.io.formats.frames import documents_in, field_of, has_field, is_plain
from sociolect.io.formats.headers import ROWS_TO_SEARCH, rows_of_headings
from sociolect.io.ids import row_ids, rows_of_authors, typed_ids
from sociolect.io.options import EACH_ROW, INDEX, ReadOptions
from sociolect.io.source import Source


def table_rows(source: Source, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """The pieces of a table, each with a row per document. Adds to the source's notes."""
    files = set()
    for piece in source.pieces:
        name = piece[FILE][0] if piece.height else source.name
        key = author_key(piece, name, options)
        if piece.height and name not in files and piece[ROW][0] <= ROWS_TO_SEARCH + 1:
            files.add(name)
            if headings := rows_of_headings(piece, key, options):
                first = [place(name, piece[ROW][0])]
                source.notes.append(
                    Note("of questions or headings left out", headings, "row", first)
                )
                piece = piece[headings:]
        rows = piece.height
        piece = _with_ids(piece, key, name, source)
        if options.needs_text and (unread := _unread_lists(piece, options)):
            source.notes.append(Note("lists ignored", examples=unread))
        piece = _with_plain_columns(_with_texts(piece, name, options), name, options)
        yield rows_of_authors(piece, rows, source.notes)


def author_key(piece: pl.DataFrame, name: str, options: ReadOptions) -> str | None:
    """The first of the author columns that a table has, or None if each row is to be an author."""
    for key in options.author_keys:
        if key in piece.columns:
            return _only(piece, name, key)
    if EACH_ROW in options.author_keys:
        return None
    has_text = not options.needs_text or options.text_keys[0] in piece.columns
    texts = "" if has_text else f" and the text column with {option('text_column')}"
    rows = f" If each row is an author, say {option('author_column', EACH_ROW)}."
    index = f" A pandas frame's index is {option('author_column', INDEX)}."
    raise SociolectError(
        f"{_lacks(piece, name, options.author_keys[0])} Name the author column with "
        f"{option('author_column')} (several names, if tables differ){texts}, or list all the "
        f"names with {option('columns')} if the table has no header."
        f"{'' if options.scoring else rows}{'' if in_command() else index}"
    )


def _with_ids(piece: pl.DataFrame, key: str | None, name: str, source: Source) -> pl.DataFrame:
    if key is None:
        ids = row_ids(piece, name)
    else:
        column = piece[key] if piece[key].dtype == pl.Binary else _plain(piece[key])
        if column is None:
            raise _not_plain(name, piece[key])
        ids = typed_ids(column, name).alias("author")
    if ids.count():
        source.id_types.add(ids.dtype)
    if key == "author" and piece["author"].dtype == pl.String:
        return piece
    columns = [one for one in piece.get_columns() if one.name not in (key, "author")]
    return pl.DataFrame([ids.cast(pl.String), *columns])


def _unread_lists(piece: pl.DataFrame, options: ReadOptions) -> list[str]:
    """The columns with texts beside the rows' own, such as replies."""
    keys = [f"{key}." for key in options.text_keys]
    others = (one for one in piece if not any(key.startswith(f"{one.name}.") for key in keys))
    return [one.name for one in others if has_field(one, options.text_keys[0].rpartition(".")[2])]


def _with_texts(piece: pl.DataFrame, name: str, options: ReadOptions) -> pl.DataFrame:
    if (
        options.needs_text
        and options.text_keys == ["text"]
        and piece.schema.get("text") == pl.String
    ):
        _only(piece, name, "text")
        return piece
    others = piece.drop(*options.text_keys, "text", strict=False)
    if not options.needs_text:
        return others.with_columns(text=pl.lit(None, pl.String))
    others, parts = _with_plain_columns(others, name, options), []
    for key in options.text_keys:
        texts = _texts(piece, name, key).alias("text")
        part = others.with_columns(texts)
        is_list = texts.dtype == pl.List
        parts.append(part.explode("text", empty_as_null=True, keep_nulls=True) if is_list else part)
    return pl.concat(parts).sort(ROW, maintain_order=True) if len(parts) > 1 else parts[0]


def _texts(piece: pl.DataFrame, name: str, key: str) -> pl.Series:
    """A column of texts, or of lists of them. `posts.body` may be a field in a list of posts."""
    outer = next((one for one in piece.columns if key.startswith(f"{one}.")), None)
    if key in piece.columns:
        column = piece[_only(piece, name, key)]
        if column.dtype == pl.List(pl.String):
            return column
        if not (column.dtype.is_nested() or column.dtype == pl.Object):
            if (plain := _plain(column)) is None:
                raise _not_plain(name, column)
            return plain.cast(pl.String)
        cells = column.to_list()
    elif outer and piece[outer].dtype in (pl.List, pl.Object):
        cells = [field_of(cell, key.removeprefix(f"{outer}.")) for cell in piece[outer].to_list()]
    else:
        raise SociolectError(
            f"{_lacks(piece, name, key)} Name the text column with {option('text_column')}, or "
            f"list all the names with {option('columns')} if the table has no header."
        )
    try:
        return pl.Series(list(map(documents_in, cells)), dtype=pl.List(pl.String))
    except KeyError as fields:
        raise SociolectError(
            f"{name}: the column {key!r} holds objects with the fields {listing(fields.args)}. "
            f"Name that of the text, as in {option('text_column', f'{key}.{fields.args[-1]}')}."
        ) from None


def _with_plain_columns(piece: pl.DataFrame, name: str, options: ReadOptions) -> pl.DataFrame:
    """Columns of lists, objects or the like go, unless they were asked for."""
    if all(kind in (pl.String, pl.Int64, pl.Categorical) for kind in piece.dtypes):
        return piece
    columns = []
    for column in piece.get_columns():
        if (plain := _plain(column)) is not None:
            columns.append(plain)
        elif column.name in (*options.target_keys, *map(column_key, options.keep)):
            raise _not_plain(name, column)
    return pl.DataFrame(columns)


def _plain(column: pl.Series) -> pl.Series | None:
    kind = column.dtype
    if isinstance(kind, pl.Datetime) and (kind.time_zone or "").startswith(("+", "-")):
        return column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC"))
    if is_plain(kind):
        return column
    if isinstance(kind, pl.BaseExtension):
        return _plain(column.ext.storage())
    with suppress(pl.exceptions.ComputeError):
        return column.cast(pl.String) if kind == pl.Binary else None
    return None


def with_clean_text(piece: pl.DataFrame, options: ReadOptions, notes: list[Note]) -> pl.DataFrame:
    if not options.needs_text:
        return piece
    lengths = piece["text"].str.len_bytes()
    if (size := lengths.sum()) > limits.MAX_DOCUMENT_BYTES:
        for file, row in piece.filter(lengths > limits.MAX_DOCUMENT_BYTES)[FILE, ROW].iter_rows():
            raise limits.too_large(place(file, row))
    if size > limits.MAX_AUTHOR_BYTES:  # Cleaning takes many times a document's size.
        limits.check_authors([piece], piece[FILE][0])
    texts = clean_documents(piece["text"])
    notes.append(Note("left out", texts.null_count(), "empty document", level=INFO))
    is_gone = (texts == "[deleted]") | (texts == "[removed]")
    if is_gone.any():
        notes.append(Note("marked [deleted] or [removed] left out", int(is_gone.sum()), "document"))
        texts = texts.scatter(is_gone.arg_true(), None)
    return piece.clone().replace_column(piece.get_column_index("text"), texts)


def _only(piece: pl.DataFrame, name: str, key: str) -> str:
    if f"{key} (2)" in piece.columns:
        raise SociolectError(f"{name} has two columns named {key!r}. Rename one of them.")
    return key


def _lacks(piece: pl.DataFrame, name: str, key: str) -> str:
    return no_such_column(name, key, [one for one in piece.columns if one not in (FILE, ROW)])


def _not_plain(name: str, column: pl.Series) -> SociolectError:
    what = "bytes that are not UTF-8" if column.dtype == pl.Binary else "lists, objects or the like"
    return SociolectError(
        f"{name}: the column {column.name!r} holds {what}. Convert it to text or numbers, or name "
        f"a field inside it, as in {column.name}.id."
    )
