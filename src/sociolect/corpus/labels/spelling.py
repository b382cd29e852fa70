"""The many spellings of one label."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from string import ascii_lowercase

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect.corpus.columns import visible

# Stata and SAS write .a to .z for the reasons why a value is missing.
_MISSING = frozenset(
    ["", ".", "-", "?", "na", "n/a", "<na>", "nan", "null", "\\n", "#n/a", "#null!", "xx", "xx-xx"]
).union(["#div/0!", "#value!", "#ref!", "#num!", "#name?"], (f".{x}" for x in ascii_lowercase))
_GENDERS = {"m": "male", "male": "male", "f": "female", "female": "female"}
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?")
_COMMA_OF_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINT_OF_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_ROUND_HUNDREDS = re.compile(r"[1-9]\d0")
_BAND = re.compile(r"(\d+) ?[-–—] ?(\d+|xx)")


def normalise_label(column: str, written: str) -> str | None:
    """One spelling for labels that mean the same; None for a missing one."""
    label = unicodedata.normalize("NFKC", visible(written)).lower().replace("−", "-")
    label = " ".join(label.split())
    if label in _MISSING:
        return None
    if band := _BAND.fullmatch(label):
        return f"{band[1]}-{band[2]}"
    number = to_number(label)
    # Codes such as 007 keep their zeros; 1.0 is how a column of integers with gaps gets saved.
    if number is not None and not label.isdigit() and not _COMMA_OF_THOUSANDS.fullmatch(label):
        return format_number(number)
    return _GENDERS.get(label.rstrip("."), label) if column == "gender" else label


def respelled(column: pl.Series, spell: Callable[[str], str | None]) -> pl.Series:
    written = column.cast(pl.String)
    spelled = {value: spell(value) for value in written.drop_nulls().unique()}
    return written.replace_strict(spelled, default=None, return_dtype=pl.String)


def to_number(label: str) -> float | None:
    """The finite number that a label spells, with a decimal point or a decimal comma."""
    if not _NUMBER.fullmatch(label):
        return None
    number = float(label.replace(",", "."))
    return number if math.isfinite(number) else None


def to_numbers(cells: pl.Series) -> pl.Series:
    """As `to_number`, for a column of cells as they were written."""
    plain = cells.str.normalize("NFKC") if cells.str.contains(r"[^ -~]").any() else cells
    numbers = plain.str.replace_many({",": ".", "−": "-"}).cast(pl.Float64, strict=False)
    return numbers.set(numbers.is_finite().not_().fill_null(False), None)


def check_separators(source: str, column: str, written: Iterable[str]) -> None:
    """Refuse numbers like 1,234 unless another, like 0,5, shows that the comma marks decimals.

    A point marks decimals, unless all are like 2.500 and stand beside a number like 900.
    """
    numbers = [text for cell in written if _NUMBER.fullmatch(text := cell.strip())]
    commas, points = ([text for text in numbers if mark in text] for mark in ",.")
    if commas and all(map(_COMMA_OF_THOUSANDS.fullmatch, commas)):
        doubt = f"{min(commas)} the comma"
    elif (
        any(text.endswith("0") for text in points)
        and all(map(_POINT_OF_THOUSANDS.fullmatch, points))
        and any(map(_ROUND_HUNDREDS.fullmatch, numbers))
    ):
        doubt = f"{min(points)} the point"
    else:
        return
    raise SociolectError(
        f"{source}: in the {column} value {doubt} may mark thousands or decimals. Save the column "
        "without thousands separators and with a decimal point."
    )


def format_number(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")


def natural_order(label: str) -> tuple[float, list[str], str]:
    """A sort key that puts -1 before 2 before 10, and 5-9 before 10-14."""
    number = to_number(label)
    parts = [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", label)]
    return (math.inf if number is None else number, parts, label)


def normalise_language(written: str) -> str | None:
    """`EN`, `en-GB` and `en_US` are all `en`. Twitter writes `und` for undetermined."""
    code = re.split("[-_]", written.strip().lower())[0]
    return None if code in _MISSING or code == "und" else code
