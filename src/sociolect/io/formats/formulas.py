"""Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes."""

import re

import polars as pl

# Text that already has such apostrophes gets one more, so that every id can be restored.
_RISKY = r"'*[=+\-@\t\r\n]"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"


def protect_cells(frame: pl.DataFrame) -> pl.DataFrame:
    cells = pl.col(pl.String)
    is_risky = cells.str.contains(f"^{_RISKY}") & ~cells.str.contains(_NUMBER)
    return frame.with_columns(pl.when(is_risky).then("'" + cells).otherwise(cells).name.keep())


def restore_cells(frame: pl.DataFrame, cells: pl.Expr) -> pl.DataFrame:
    return frame.with_columns(cells.str.replace(f"^'({_RISKY})", "${1}"))


def restore_text(text: str) -> str:
    return re.sub(f"^'(?={_RISKY})", "", text)
