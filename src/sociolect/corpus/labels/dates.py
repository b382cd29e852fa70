"""Dates as numbers."""

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing

# ISO's, those of spreadsheets, and that of the Blog corpus. Any mark between the parts is a `-`.
_FORMATS = ("%Y-%m-%d", "%Y-%m", "%d-%m-%Y", "%m-%d-%Y", "%d-%B-%Y")
# The year has four digits, and a time of day is ignored.
_DATE = r"^(\d{4}-\d\d?-\d\d?|\d\d?-(?:\d\d?|\pL+)-\d{4}|\d{4}-\d\d$)(?:$|[ T])"
_LEAST_SHARE = 0.9
_DAYS_IN_A_YEAR = 365.2425


def as_years(values: pl.Series, source: str, name: str) -> pl.Series | None:
    """2 July 2020 is 2020.5, and what is no date is null. None unless nearly all are dates."""
    values = pl.select(pl.when(values.str.contains(r"\d")).then(values)).to_series()
    # A number such as 2020.05 is not a month.
    marked = values.str.replace_all(r"[/,]", "-").str.replace(r"^(\d+)\.(\d+)\.", "$1-$2-")
    dates = marked.str.extract(_DATE)
    readings = [dates.str.to_date(one, strict=False) for one in _FORMATS]
    best, second, *_ = sorted(readings, key=pl.Series.null_count)
    if not best.count() or best.count() < _LEAST_SHARE * values.count():
        return None
    if best.count() == second.count() and not best.equals(second):
        raise SociolectError(
            f"{source}: in the {name} value {values.filter(best != second).sort()[0]} the day or "
            "the month may come first. Write dates as 2020-12-31, or name the column as "
            f"{name}:class to read them as classes."
        )
    if len(others := values.filter(best.is_null()).drop_nulls().unique().sort()):
        log.warning(
            f"{source}: {counted(len(others), 'value')} of {name} read as missing, since the "
            f"others are dates: {listing(others, 3)}."
        )
    return 1970 + best.to_physical() / _DAYS_IN_A_YEAR
