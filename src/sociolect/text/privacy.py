"""Which n-grams may be named: those that several authors use outside of names and addresses."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from sociolect._base.arrays import Mask
from sociolect.text.characters import UNSPACED_PATTERN
from sociolect.text.ngrams.counting import Analyzer, Keys, count_ngrams
from sociolect.text.ngrams.tfidf import document_frequencies
from sociolect.text.ngrams.tracing import name_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.texts import Texts

# What fewer authors share is never stored or shown as such.
FEWEST_AUTHORS = 5

# `\w` without the scripts that put no space between a name and the next word.
_WORD = rf"\w--{UNSPACED_PATTERN}"
_HOST = r"(?:[a-zA-Z0-9-]+\.)+"
_LINK = rf"(?:[a-zA-Z]+://|[wW]{{3}}\.|{_HOST}[a-zA-Z]{{2,4}}/)[!-~[{_WORD}]]*"
_MENTION_OR_EMAIL = rf"[a-zA-Z0-9_.+-]*@[{_WORD}]+(?:[.-][{_WORD}]+)*"
# Nothing shows where such a name ends, so as much is hidden as a platform allows it.
_UNSPACED_MENTION = rf"@{UNSPACED_PATTERN}\w{{0,29}}"
_BARE_HOST = rf"{_HOST}(?:com|org|net|edu|gov|info|co\.[a-z]{{2}})(?-u:\b)"
_PHONE_NUMBER = r"\+?\(?\d(?:[ ()./-]{0,2}\d){6,}"
_PERSONAL = f"{_MENTION_OR_EMAIL}|{_UNSPACED_MENTION}|{_BARE_HOST}|{_PHONE_NUMBER}"
# A word that nobody writes, so that the neighbours of a masked token form no n-gram.
_MASK = "\ua66e\ua66e"
# An n-gram that too few authors use in this much text is too rare to explain a model.
_MOST_CHARACTERS, _OF_ONE_AUTHOR = 4_000_000, 10_000


def public_names(
    keys: Keys,
    texts: Sequence[str],
    analyzer: Analyzer,
    prepare: Callable[[list[str]], list[str]] = list,
) -> dict[int, str]:
    """The text of the keys that may be named, by their position.

    `prepare` does to texts what the method does before it counts them.
    """
    order = np.random.default_rng(0).permutation(len(texts)).tolist()
    share = max(_OF_ONE_AUTHOR, _MOST_CHARACTERS // max(1, len(texts)))
    sizes = np.minimum(Texts.of(texts).lengths[order], share)
    order = order[: np.searchsorted(sizes.cumsum(), _MOST_CHARACTERS) + 1]
    sample = prepare(_masked([texts[row][:share] for row in order], analyzer))
    bags = count_ngrams(sample, {"": analyzer})[""]
    users = document_frequencies(Vocabulary(keys).rows(bags))
    public = np.flatnonzero(users >= FEWEST_AUTHORS)
    return dict(zip(public.tolist(), name_ngrams(keys[public], sample, analyzer), strict=True))


def are_personal(words: Sequence[str]) -> Mask:
    """Which of the scanner's words are a mention, an address or a phone number."""
    return pl.Series(words, dtype=pl.String).str.contains(_PERSONAL).to_numpy()


def _masked(texts: list[str], analyzer: Analyzer) -> list[str]:
    """The scanner's words have one token for all links, which names none of them and so stays."""
    link = "www.a" if analyzer.unit == "word" else _MASK
    return without_addresses(texts, link, _MASK)


def without_addresses(texts: Sequence[str], link: str, other: str) -> list[str]:
    """With these in place of each link, and of each mention, address, host or phone number."""
    column = pl.Series(texts, dtype=pl.String).str.replace_all(_LINK, link)
    return column.str.replace_all(_PERSONAL, other).to_list()
