"""The names of columns, and how messages show them."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from sociolect._base.wording import listing, option

# Where each row came from, for messages. The upper case keeps them apart from users' columns.
FILE = "FILE"
ROW = "ROW"

TRAITS = ("extroverted", "stable", "agreeable", "conscientious", "open")
PAN_TARGETS = ("gender", "age", "variety", *TRAITS)
NEVER_LABELS = ("author", "text", FILE, ROW)

# Marks of direction, soft hyphens and the like. Joiners are part of Persian words and of emoji.
INVISIBLE = "\0\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


def visible(text: str) -> str:
    """One spelling for texts that look the same."""
    if "\0" in text or not text.isascii():
        text = _INVISIBLE.sub("", text).replace("\xa0", " ").strip().strip("\u200c\u200d")
        text = unicodedata.normalize("NFC", text)
    return text.strip()


def column_key(header: object) -> str:
    """The name by which a header is matched, whatever its case, accents' form or outer spaces."""
    return visible(str(header)).lower()


def split_target(request: str) -> tuple[str, str | None]:
    """The name and the forced kind in `name`, `name:class` or `name:number`."""
    name, _, kind = request.rpartition(":")
    forced = kind.strip().lower() if name and column_key(kind) in ("class", "number") else None
    name = (name if forced else request).strip()
    return (column_key(name) if column_key(name) in PAN_TARGETS else name), forced


def no_such_column(source: str, name: str, columns: Sequence[str]) -> str:
    """The first sentences of a message about a column that is not there."""
    close = difflib.get_close_matches(column_key(name), columns, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"{source} has no column {name!r}.{hint} It has: {listing(columns, 30) or 'none'}."


def map_option(name: str, rules: str) -> str:
    return option("maps", f"{name}:{rules}")
