"""Pieces of any source in one shape: `author`, cleaned `text`, `genre` and other columns."""

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import in_command, option, place
from sociolect.corpus.cleaning import clean_documents
from sociolect.corpus.columns import FILE, ROW, no_such_column
from sociolect.io import limits
from sociolect.io.formats.frames import INDEX, typed_ids
from sociolect.io.options import ReadOptions
from sociolect.io.source import Source


def standardise(piece: pl.DataFrame, source: Source, options: ReadOptions) -> pl.DataFrame:
    """Give a piece of a table the String columns `author` and `text`."""
    if not options.needs_text:
        piece = piece.drop(options.text_key, "text", strict=False)
        piece = piece.with_columns(text=pl.lit(None, pl.String))
    else:
        piece = _rename(piece, source.name, options.text_key, "text")
        if piece["text"].dtype in (pl.List, pl.Array):
            piece = piece.explode("text", empty_as_null=True, keep_nulls=True)
        if piece["text"].dtype != pl.String:
            piece = piece.cast({"text": pl.String})
    return with_authors(piece, options.author_key, source)


def with_authors(piece: pl.DataFrame, author_key: str, source: Source) -> pl.DataFrame:
    """Make `author` a column of ids. Empty rows go, and so do columns of lists or objects."""
    piece = _rename(piece, source.name, author_key, "author")
    ids = typed_ids(piece["author"], source.name)
    if ids.count():
        source.id_types.add(ids.dtype)
    ids = ids.cast(pl.String)
    unusable = (pl.List, pl.Array, pl.Object, pl.Binary, pl.Duration)
    columns = [ids if column.name == "author" else column for column in piece.get_columns()]
    piece = pl.DataFrame([column for column in columns if column.dtype not in unusable])
    if not ids.has_nulls() and ids.min() != "":
        return piece
    nameless = pl.col("author").fill_null("") == ""
    has_text = "text" in piece.columns and piece["text"].count()
    content = pl.col("text") if has_text else pl.exclude(FILE, ROW)
    filled = pl.any_horizontal(content.cast(pl.String).str.strip_chars().fill_null("") != "")
    if (orphans := piece.filter(nameless & filled)).height:
        raise SociolectError(
            f"{place(orphans[FILE][0], orphans[ROW][0])} has no author id. Fill in the column "
            f"{author_key!r} on every row, or remove the rows that have none."
        )
    return piece.filter(~nameless)


def with_clean_text(piece: pl.DataFrame) -> pl.DataFrame:
    lengths = piece["text"].str.len_bytes()
    if lengths.sum() > limits.MAX_DOCUMENT_BYTES:
        for file, row in piece.filter(lengths > limits.MAX_DOCUMENT_BYTES)[FILE, ROW].iter_rows():
            raise limits.too_large(place(file, row))
    if lengths.sum() > limits.MAX_AUTHOR_BYTES:  # Cleaning takes many times a document's size.
        limits.check_authors([piece], piece[FILE][0])
    return piece.clone().replace_column(
        piece.get_column_index("text"), clean_documents(piece["text"])
    )


def _rename(piece: pl.DataFrame, name: str, key: str, role: str) -> pl.DataFrame:
    if key not in piece.columns:
        name = piece[FILE][0] if piece.height else name
        columns = [column for column in piece.columns if column not in (FILE, ROW)]
        index = f" A pandas frame's index is {option('author_column', INDEX)}."
        raise SociolectError(
            f"{no_such_column(name, key, columns)} Name the {role} column with "
            f"{option(role + '_column')}, or list all the names with "
            f"{option('columns')} if the table has no header."
            f"{index if role == 'author' and not in_command() else ''}"
        )
    if f"{key} (2)" in piece.columns:
        raise SociolectError(f"{name} has two columns named {key!r}. Rename one of them.")
    if key == role:
        return piece
    return piece.drop(role, strict=False).rename({key: role})
