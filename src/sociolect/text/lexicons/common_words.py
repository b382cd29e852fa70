"""The words of a corpus that may be published."""

import re
from collections.abc import Sequence

import polars as pl

from sociolect.text.lexicons.weighted import lexicon_tokens, long_runs
from sociolect.text.privacy import without_addresses

FEWEST_USERS = 10

# With no digit or sign, a word is no mention, address, link or number. Nor can it be a formula to a
# spreadsheet, a wildcard to DLATK, or a cell that needs quotes.
_NO_WORD = re.compile(r"[\d_]|^\W|[^\w'\-\u0300-\U0010ffff]")
# Readers of CSV take these for missing values, numbers or flags.
_NO_TEXT = frozenset(["nan", "null", "inf", "infinity", "true", "false"])


def is_publishable(term: str) -> bool:
    return not (_NO_WORD.search(term) or term in _NO_TEXT)


def common_words(texts: Sequence[str], most: int) -> list[str]:
    """The words that at least FEWEST_USERS of the texts have, from the most widely used down."""
    users = pl.DataFrame(schema={"token": pl.String, "users": pl.UInt32})
    for number, run in enumerate(long_runs(texts), 1):
        tokens = lexicon_tokens(without_addresses(run, " ", " "))
        users.vstack(tokens.unique().group_by("token").len("users"), in_place=True)
        if number % 16 == 0:
            users = users.group_by("token").sum()
    users = users.group_by("token").sum().filter(pl.col("users") >= FEWEST_USERS)
    ranked = users.sort("users", "token", descending=[True, False])["token"]
    return list(filter(is_publishable, ranked))[:most]
