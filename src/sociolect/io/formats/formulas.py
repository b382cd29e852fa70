"""Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes."""

import re

import polars as pl

_SIGN = r"(?:[\t\r\n]\s*)?[=+\-@]"
# Text that already has such apostrophes gets one more, so that every id can be restored.
_RISKY = f"'*{_SIGN}"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"


def _is_risky(cells: pl.Expr, start: str) -> pl.Expr:
    return cells.str.contains(f"^{start}") & ~cells.str.contains(_NUMBER)


def protect_cells(frame: pl.DataFrame) -> pl.DataFrame:
    cells = pl.col(pl.String)
    is_risky = _is_risky(cells, _RISKY)
    return frame.with_columns(pl.when(is_risky).then("'" + cells).otherwise(cells).name.keep())


def restore_cells(frame: pl.DataFrame, protected: set[str]) -> pl.DataFrame:
    """A column with a bare `@al` was never protected, and leaves the set: its apostrophes stay."""
    for key in [key for key in protected if frame[key].str.starts_with("'").any()]:
        cells = pl.first()
        if frame[key].to_frame().select(_is_risky(cells, _SIGN).any()).item():
            protected.remove(key)
        else:
            frame = frame.with_columns(frame[key].str.replace(f"^'({_RISKY})", "${1}"))
    return frame


def restore_text(text: str) -> str:
    return re.sub(f"^'(?={_RISKY})", "", text)
