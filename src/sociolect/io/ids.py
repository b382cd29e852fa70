"""The column of ids: its types and spellings, and the rows that belong to nobody."""

import re
from collections.abc import Sequence
from logging import DEBUG
from unicodedata import normalize
from uuid import UUID

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option, place
from sociolect.corpus.columns import FILE, INVISIBLE, ROW, visible
from sociolect.corpus.notes import EXAMPLES, Note

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
# Model-written lists: what platforms put for a closed account, and spreadsheets below a table.
_DELETED = ["[deleted]", "[removed]", "Deleted User", "Deleted Account"]
_TOTAL = (
    r"(?i)^(?:(?:grand |sub)?totals?|sum|mean|average|totale|totaal|summe|gesamt|итого|合[计計]):?$"
)
_TO_RESPELL = rf"^[\s\u200c\u200d]|[\s\u200c\u200d]$|[{INVISIBLE}\xa0\p{{M}}\u1100-\u11ff]"
_WITH_ID, _WITHOUT_ID = "with an author id", "without an author id left out"


def typed_ids(ids: pl.Series, source: str) -> pl.Series:
    """Integers or text. Integer ids with a gap arrive as floats, harmlessly if they are small."""
    if ids.dtype == pl.String or ids.dtype.is_integer():
        return ids
    if ids.dtype == pl.Binary:
        spelled = {raw: _from_bytes(raw) for raw in ids.drop_nulls().unique()}
        return pl.Series(ids.name, [spelled.get(raw) for raw in ids.to_list()], pl.String)
    if not ids.dtype.is_numeric():
        return ids.cast(pl.String)
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        if (ids.abs() >= (10**15 if ids.dtype == pl.Float64 else 2**24)).any():
            raise SociolectError(
                f"{source}: the author ids are long floating-point numbers, which have lost their "
                "last digits. Load or export that column as text."
            )
    written = ids.cast(pl.String).str.replace(r"\.0*$|(\.\d*[1-9])0+$", "${1}")
    integers = written.cast(pl.Int64, strict=False)
    return integers if integers.count() == written.count() else written


def _from_bytes(raw: bytes) -> str:
    text = raw.decode(errors="surrogateescape")
    return text if text.isprintable() else str(UUID(bytes=raw)) if len(raw) == 16 else raw.hex()


def row_ids(piece: pl.DataFrame, name: str) -> pl.Series:
    """With the file's name, row 2 of a test corpus is not row 2 of the training corpus."""
    cells = piece.drop(FILE, ROW)
    filled = (
        pl.col(key).str.strip_chars() != "" if kind == pl.String else pl.col(key).is_not_null()
        for key, kind in cells.schema.items()
    )
    is_filled = pl.any_horizontal(False, *filled).fill_null(False)
    ids: pl.Expr = pl.when(is_filled).then(f"{name}:" + pl.col(ROW).cast(pl.String))
    if cells.dtypes[:1] == [pl.String]:
        is_last = pl.col(ROW) == pl.col(ROW).filter(is_filled).max()
        is_total = is_last & pl.first().str.contains(r"(?i)^(grand )?totals?:?$")
        ids = pl.when(is_total).then(pl.first()).otherwise(ids)
    return piece.select(author=ids).to_series()


def rows_of_authors(piece: pl.DataFrame, rows: int, notes: list[Note]) -> pl.DataFrame:
    """A piece made from so many rows, with one spelling for each id and less nobody's rows."""
    # A pattern for each id would add 5% to the time of a read, and most ids are plain words.
    joined = piece["author"].str.join().item()
    are_plain = joined.isascii() and not any(sign in joined for sign in " \t\r\n\0[")
    if not are_plain:
        piece = piece.with_columns(_respelled(piece["author"], notes))
    if piece["author"].has_nulls() or piece["author"].min() == "":
        nameless = pl.col("author").fill_null("") == ""
        orphans = piece.filter(nameless)
        content = pl.col("text") if piece["text"].count() else pl.exclude(FILE, ROW)
        filled = pl.any_horizontal(content.cast(pl.String).str.strip_chars().fill_null("") != "")
        notes.append(_left_out(orphans.filter(filled), _WITHOUT_ID))
        piece, rows = piece.filter(~nameless), rows - orphans[ROW].n_unique()
    notes.append(Note(_WITH_ID, rows, "row", level=DEBUG))
    if not are_plain and (deleted := piece["author"].is_in(_DELETED)).any():
        notes.append(_left_out(piece.filter(deleted), "of deleted accounts left out"))
        piece = piece.filter(~deleted)
    return _without_totals(piece, notes) if piece.height else piece


def _respelled(ids: pl.Series, notes: list[Note]) -> pl.Series:
    spelled = {one: visible(one) for one in ids.filter(ids.str.contains(_TO_RESPELL)).unique()}
    marked = [repr(one) for one, new in spelled.items() if new != normalize("NFC", one).strip()]
    if marked:
        notes.append(Note("ids with invisible marks, read without them", 0, "", marked[:EXAMPLES]))
    return ids.replace(spelled) if spelled else ids


def _without_totals(piece: pl.DataFrame, notes: list[Note]) -> pl.DataFrame:
    """Someone may be called Total, but then has words or, among labels, rows below."""
    ids = piece["author"]
    if not (re.match(_TOTAL, ids[0]) or re.match(_TOTAL, ids[-1])):
        return piece
    total = ids.str.contains(_TOTAL)
    if piece["text"].count():
        total &= piece["text"].str.contains(r"^[\d\s.,%-]*$").fill_null(True)
    else:
        total = total.cast(pl.Int8).cum_min(reverse=True).cast(pl.Boolean)
    notes.append(_left_out(piece.filter(total), "of totals left out"))
    return piece.filter(~total)


def _left_out(rows: pl.DataFrame, words: str) -> Note:
    first = [place(rows[FILE][0], rows[ROW][0])] if rows.height else []
    return Note(words, rows[ROW].n_unique(), "row", first)


def check_most_rows_have_ids(notes: Sequence[Note]) -> None:
    named = sum(note.count for note in notes if note.words == _WITH_ID)
    gaps = [note for note in notes if note.words == _WITHOUT_ID and note.count]
    if gaps and (nameless := sum(note.count for note in gaps)) >= named:
        raise SociolectError(
            f"{gaps[0].examples[0]} has no author id, like {nameless:,} of {nameless + named:,} "
            f"rows. Name the right column with {option('author_column')}, or fill in the id on "
            "every row, also where cells are merged."
        )


def check_ids_are_whole(ids: pl.Series, source: str) -> None:
    """A spreadsheet rounds long ids, which would merge different people."""
    for rounded in filter(_SCIENTIFIC.fullmatch, ids.to_list()):
        raise SociolectError(
            f"{source}: the author id {rounded} is a long number that a spreadsheet has rounded. "
            "Export the data again, with the column of ids formatted as text."
        )
