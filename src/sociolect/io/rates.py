"""Tables of numbers in place of text, such as LIWC's own output."""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.wording import place
from sociolect.corpus.author_rows import AuthorRows
from sociolect.corpus.columns import FILE, NEVER_LABELS, ROW
from sociolect.corpus.labels.spelling import check_separators, normalise_label, to_numbers

_CHARACTERS_PER_WORD = 6
_SIZE_WITHOUT_WORD_COUNT = 1000
_NOT_A_RATE = re.compile(
    r"segment|filename|index|row|(.*[ _.])?id|(column|unnamed:) \d+|source \(.*"
)


def average_rates(
    rows: AuthorRows, source: str, labels: Collection[str]
) -> tuple[pl.DataFrame, Integers]:
    """Each author's mean of every numeric column, weighted by WC, and the size it stands for."""
    columns = {
        name: numbers
        for name in rows.frame.columns
        if name not in (*NEVER_LABELS, *labels)
        and not _NOT_A_RATE.fullmatch(name)
        and (numbers := _numbers(rows.frame, name)) is not None
    }
    if not columns:
        raise SociolectError(
            f"{source} has no numeric columns to use as rates. Give a table such as LIWC's output, "
            "with an author column and a column for each category."
        )
    if "wc" in columns and (columns["wc"] % 1 > 0).any():
        raise SociolectError(
            f"{source}: WC must hold whole numbers of words. Save it without thousands separators."
        )
    has_rates = np.any([~np.isnan(numbers) for numbers in columns.values()], axis=0)
    weights = np.nan_to_num(columns["wc"]).clip(0) if "wc" in columns else has_rates * 1.0
    owners, authors = rows.owners, len(rows.counts)

    def mean(numbers: Floats, weights: Floats) -> Floats:
        known = np.where(np.isnan(numbers), 0, weights)
        totals = np.bincount(owners, known, authors)
        shares = known / np.where(totals, totals, 1)[owners]
        return np.where(
            totals, np.bincount(owners, shares * np.nan_to_num(numbers), authors), np.nan
        )

    rates = pl.DataFrame({name: mean(numbers, weights) for name, numbers in columns.items()})
    totals = np.bincount(owners, weights, authors)
    sizes = (
        totals * _CHARACTERS_PER_WORD
        if "wc" in columns
        else (totals > 0) * _SIZE_WITHOUT_WORD_COUNT
    )
    return rates, sizes.astype(np.int64)


def _numbers(frame: pl.DataFrame, name: str) -> Floats | None:
    """A column's numbers, or None if it is mostly something else."""
    written = frame[name].cast(pl.String).str.strip_chars()
    numbers = to_numbers(written)
    is_number = numbers.is_not_null()
    others = written.filter(~is_number).drop_nulls()
    words = others.is_in([value for value in others.unique() if normalise_label(name, value)])
    if is_number.sum() <= words.sum():
        return None
    if words.any():
        row = frame.filter(written == others.filter(words)[0]).row(0, named=True)
        raise SociolectError(
            f"{place(row[FILE], row[ROW])}: {row[name]!r} in the column {name!r} is not a plain "
            "number. Correct the cell or leave it empty."
        )
    check_separators(frame[FILE][0], name, written.filter(written.str.contains(",", literal=True)))
    return numbers.to_numpy()
