"""One spelling for what keyboards and programs substitute, which tells the device, not the writer.

Stored models rest on this table. Text in ASCII is never changed.
"""

import re
from unicodedata import normalize

import polars as pl

_SUBSTITUTES = {
    "'": "‘’‚‛‹›′´ʻʼ\u1ffd",
    '"': "“”„‟«»″",
    "-": "‐‑‒–−",
    "--": "—―",
    "...": "…",
    "~": "〜",
    " ": "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    # Emoji variation selectors, marks for breaking lines, and direction marks.
    "": "\ufe0e\ufe0f\xad\u200b\u2060"
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069",
}
_WIDTHS = [chr(point) for point in range(0xFF01, 0xFFA0)] + [*"￠￡￥"]
# A half-width kana and its voicing mark are one full-width kana.
_VOICED = [kana + mark for kana in _WIDTHS for mark in "ﾞﾟ"]
_FOLDS = {
    **{pair: whole for pair in _VOICED if len(whole := normalize("NFKC", pair)) == 1},
    **{one: normalize("NFKC", one) for one in _WIDTHS},
    **{one: plain for plain, substitutes in _SUBSTITUTES.items() for one in substitutes},
}
SUBSTITUTE = f"[{''.join(one for one in _FOLDS if len(one) == 1)}]"
_SPELLING = re.compile(SUBSTITUTE + "[ﾞﾟ]?")


def fold(text: str) -> str:
    return text if text.isascii() else _SPELLING.sub(_plain, text)


def fold_column(texts: pl.Series) -> pl.Series:
    if len(texts) < 200:  # Polars takes as long to build its matcher as Python to fold these.
        return pl.Series([fold(text) for text in texts], dtype=pl.String)
    return texts.str.replace_many(list(_FOLDS), list(_FOLDS.values()), leftmost=True)


def origins(text: str) -> list[tuple[int, int]]:
    """For each character of `fold(text)`, the start and end of what it stands for in the text."""
    places, done = [], 0
    for found in _SPELLING.finditer(text):
        places += [(at, at + 1) for at in range(done, found.start())]
        places += [found.span()] * len(_plain(found))
        done = found.end()
    return places + [(at, at + 1) for at in range(done, len(text))]


def _plain(found: re.Match[str]) -> str:
    return _FOLDS.get(found[0]) or "".join(_FOLDS[one] for one in found[0])
