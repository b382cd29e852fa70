"""Words and collocations, with each author's counts.

No label is looked at here. The features are fixed before any test, so q-values keep their meaning.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, get_index_dtype, hstack

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.kernels import kernel
from sociolect.analysis.correlation.tokens import NumberedTokens, is_unspaced, spelled
from sociolect.text.privacy import FEWEST_AUTHORS

# In tokens, which are characters in a script without spaces. What is longer is a quotation.
LONGEST_PHRASE = 12
# The normalised pointwise mutual information (NPMI) that a phrase needs, wherever it is cut in two:
# 0 is chance, and 1 that its parts never stand apart. benchmarks/correlations.py tries others.
LEAST_NPMI = 0.35
# With this share of its uses inside one longer n-gram, an n-gram is a fragment of that one.
FRAGMENT_SHARE = 0.75

Places = NDArray[np.uint32]


class _Ngrams(NamedTuple):
    """The n-grams of one length that enough authors use.

    Attributes:
        tokens: A row of token numbers for each.
        prefixes: Each one without its last token, as a row of the next shorter n-grams.
        suffixes: Likewise, without its first.
        places: Where each one starts: first all of the first's places, and so on.
        totals: How many places each one has.
    """

    tokens: Integers
    prefixes: Integers
    suffixes: Integers
    places: Places
    totals: Integers


def count_terms(tokens: NumberedTokens, min_df: int) -> tuple[list[str], csc_array]:
    """The names of the words and phrases, and a column of counts for each."""
    authors = len(tokens.bounds) - 1
    owners = np.repeat(np.arange(authors, dtype=np.int32), np.diff(tokens.bounds))
    levels = list(_frequent_ngrams(tokens, owners, min_df))
    scripts = np.array([_script(name) for name in tokens.names], np.str_)
    names, counts = [], []
    for length, level in enumerate(levels[:LONGEST_PHRASE], 1):
        wanted = np.ones(len(level.totals), np.bool_)
        if length < len(levels):
            wanted = ~_are_fragments(level, levels[length], scripts)
        if length > 1:
            wanted &= _weakest_npmi(levels[:length], len(tokens.numbers)) >= LEAST_NPMI
        names += [spelled([tokens.names[n] for n in row]) for row in level.tokens[wanted].tolist()]
        counts.append(
            _counts(
                owners[level.places[wanted.repeat(level.totals)]], level.totals[wanted], authors
            )
        )
    return names, hstack(counts, format="csc")


def _counts(users: NDArray[np.int32], totals: Integers, authors: int) -> csc_array:
    bounds = np.append(0, totals.cumsum()).astype(get_index_dtype(maxval=len(users)))
    counts = csc_array((np.ones(len(users), np.float32), users, bounds), (authors, len(totals)))
    counts.sum_duplicates()
    return counts


def _frequent_ngrams(
    tokens: NumberedTokens, owners: NDArray[np.int32], min_df: int
) -> Iterator[_Ngrams]:
    """Only a frequent n-gram can start a longer one, so each length has fewer places to visit."""
    words, places = len(tokens.names), np.arange(len(owners), dtype=np.uint32)
    # The start is the one empty n-gram, which stands everywhere and which any token may follow.
    following, bounds = tokens.numbers, np.array([0, len(places)])
    rows, suffixes, shorter_keys = np.zeros((1, 0), np.int64), np.zeros(1, np.int64), None
    for length in range(LONGEST_PHRASE + 1):
        places, bounds, keys = _lengthen(places, bounds, following[length:], owners, words, min_df)
        prefixes, last = np.divmod(keys, max(words, 1))
        if shorter_keys is None:
            suffixes = prefixes
            following = np.append(np.where(tokens.joins, tokens.numbers, -1), np.int32(-1))
            min_df = max(min_df, FEWEST_AUTHORS)
        else:
            order = shorter_keys.argsort()
            suffixes = order[shorter_keys[order].searchsorted(suffixes[prefixes] * words + last)]
        rows, shorter_keys = np.column_stack([rows[prefixes], last]), keys
        yield _Ngrams(rows, prefixes, suffixes, places, np.diff(bounds))
        if not len(keys):
            return


def _weakest_npmi(levels: list[_Ngrams], size: int) -> Floats:
    """For the longest n-grams. Taking the weakest cut keeps "the" off "new york"."""
    heads, tails = [], []
    head, tail = levels[-1].prefixes, levels[-1].suffixes
    for level in reversed(levels[:-1]):
        heads.append(level.totals[head])
        tails.append(level.totals[tail])
        head, tail = level.prefixes[head], level.suffixes[tail]
    by_chance = (np.array(heads, np.float64) * np.array(tails[::-1])).max(axis=0) / size
    totals = levels[-1].totals
    return np.log(totals / by_chance) / np.log(size / totals)


def _are_fragments(own: _Ngrams, longer: _Ngrams, scripts: NDArray[np.str_]) -> Mask:
    """A whole word is never one: a token between spaces, or a full run of kanji or katakana."""
    script, fragments = scripts[own.tokens], np.zeros(len(own.totals), np.bool_)
    is_spaced = script[:, 0] == ""
    is_word = is_spaced & (script.shape[1] == 1)
    is_run = ~is_spaced & (script == script[:, :1]).all(axis=1) & (script[:, 0] != "HIRAGANA")
    for parts, added in (longer.prefixes, -1), (longer.suffixes, 0):
        is_whole = is_run[parts] & (scripts[longer.tokens[:, added]] != script[parts, 0])
        is_covered = longer.totals >= FRAGMENT_SHARE * own.totals[parts]
        fragments[parts[is_covered & ~is_whole]] = True
    return fragments & ~is_word


def _script(token: str) -> str:
    """Empty for a script with spaces. Katakana's long vowel is named KATAKANA-HIRAGANA."""
    return re.split("[ -]", unicodedata.name(token[0], "CJK"))[0] if is_unspaced(token) else ""


@kernel
def _lengthen(
    places: Places,
    bounds: Integers,
    following: NDArray[np.int32],
    owners: NDArray[np.int32],
    words: int,
    min_df: int,
) -> tuple[Places, Integers, Integers]:
    """Sort each n-gram's places by the token that follows, and keep what `min_df` authors use.

    N-gram g starts at `places[bounds[g]:bounds[g + 1]]`, in ascending order, and so do the longer
    ones that are returned. Their keys are g times `words`, plus the new token.
    """
    room = len(places) // min_df + 1
    kept, ends, keys = np.empty_like(places), np.zeros(room, np.int64), np.empty(room, np.int64)
    uses, users, latest = np.zeros((3, words + 1), np.int64)
    seen, found = np.empty(words + 1, np.int64), 0
    for ngram in range(len(bounds) - 1):
        own, distinct = places[bounds[ngram] : bounds[ngram + 1]], 0
        for place in own:
            word = following[place]  # -1 is counted in the spare last entry.
            if uses[word] == 0:
                seen[distinct], users[word], latest[word] = word, 0, -1
                distinct += 1
            uses[word] += 1
            users[word] += latest[word] != owners[place]
            latest[word] = owners[place]
        for word in seen[:distinct]:
            if word >= 0 and users[word] >= min_df:
                keys[found], ends[found + 1] = ngram * words + word, ends[found] + uses[word]
                latest[word] = ends[found]  # From here on, where its next place goes.
                found += 1
            else:
                latest[word] = -1
            uses[word] = 0
        for place in own:
            word = following[place]
            if latest[word] >= 0:
                kept[latest[word]] = place
                latest[word] += 1
    return kept[: ends[found]], ends[: found + 1].copy(), keys[:found].copy()
