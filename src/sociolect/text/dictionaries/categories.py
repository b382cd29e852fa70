"""How often each author uses each category of a dictionary, and each kind of mark."""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from sociolect._base.arrays import Floats, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.kernels import helper, kernel
from sociolect._base.parallel import thread_map
from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.corpus.columns import column_key
from sociolect.io.bytes.decoding import decode_word_list
from sociolect.text import characters as char
from sociolect.text.dictionaries.matching import Scratch, Tables, folding, match
from sociolect.text.dictionaries.parsing import parse_dictionary, why_encrypted_files_fail
from sociolect.text.dictionaries.terms import compile_terms
from sociolect.text.lexicons.reading import is_weighted_lexicon
from sociolect.text.ngrams.counting import pieces, run_slices
from sociolect.text.ngrams.streams import Block
from sociolect.text.scanner import Classes, Kind, Points, Tokens

LANGUAGES = ("en", "es", "it", "nl")

_MARKS = {
    "question_mark": "?؟",
    "exclamation_mark": "!",
    "period": ".。",
    "comma": ",،",
    "colon": ":",
    "semicolon": ";؛",
}
_KINDS = {
    "punctuation": [Kind.PUNCTUATION],
    "emoticon": [Kind.EMOTICON, Kind.EMOJI],
    "link": [Kind.LINK],
    "hashtag": [Kind.HASHTAG],
    "mention": [Kind.MENTION],
}
WORD_COUNT, IN_DICTIONARY = "word_count", "in_dictionary"
_BEFORE_CATEGORIES = [WORD_COUNT, IN_DICTIONARY, "long_words", *_MARKS, *_KINDS]
_WORDS, _COVERED, _LONG = range(3)
_FIRST_CATEGORY = len(_BEFORE_CATEGORIES)

_IS_WORD = np.isin(list(Kind), [Kind.WORD, Kind.NUMBER, Kind.HASHTAG, Kind.MENTION, Kind.LINK])
_COLUMN_OF_KIND = np.full(len(Kind), -1, np.int64)
for _name, _kinds in _KINDS.items():
    _COLUMN_OF_KIND[_kinds] = _BEFORE_CATEGORIES.index(_name)
_MARK_COLUMNS = np.array(
    [(ord(mark), _BEFORE_CATEGORIES.index(name)) for name in _MARKS for mark in _MARKS[name]]
)
_HYPHEN, _UNDERSCORE = b"-_"
_SHORT_WORD = 6


class CompiledDictionary:
    """A dictionary that is ready to count. Its `source` is all that a model need keep."""

    def __init__(self, source: str, name: str) -> None:
        dictionary = parse_dictionary(source, name)
        self.source, self.notes = source, dictionary.notes
        self.columns = [
            *_BEFORE_CATEGORIES,
            *distinct_names(dictionary.categories, _BEFORE_CATEGORIES),
        ]
        self._tables = compile_terms(dictionary)

    def counts(self, texts: Sequence[str]) -> Floats:
        """Texts × columns, on all cores."""
        counts = np.zeros((len(texts), len(self.columns)))

        def count_run(rows: slice) -> None:
            run = texts[rows]
            for part in [run] if len(run) > 1 else ([piece] for piece in pieces(run[0])):
                self._add(Block(part), counts[rows])

        list(thread_map(count_run, list(run_slices(texts))))
        return counts

    def rates(self, texts: Sequence[str]) -> Floats:
        """The word count, and then each other count divided by it."""
        return _as_rates(self.counts(texts))

    def rates_in(self, block: Block) -> Floats:
        """For a caller that has other uses for the same scan."""
        counts = np.zeros((len(block.texts), len(self.columns)))
        self._add(block, counts)
        return _as_rates(counts)

    def _add(self, block: Block, counts: Floats) -> None:
        scanned, longest = block.tokens, np.diff(block.offsets).max()
        bounds = np.searchsorted(scanned.starts, block.offsets)
        room = Tokens._make(np.empty(longest, column.dtype) for column in scanned)
        characters = char.character_classes(), folding()
        scratch = Scratch.of(self._tables, len(self.columns) - _FIRST_CATEGORY)
        _count(self._tables, block.points, *characters, scanned, bounds, room, scratch, counts)


def _as_rates(counts: Floats) -> Floats:
    counts[:, _WORDS + 1 :] /= np.maximum(counts[:, [_WORDS]], 1)
    return counts


def load_dictionary(
    path: str | os.PathLike[str] | None, language: str | None
) -> CompiledDictionary:
    """The user's dictionary, or else ours for the language. Each is parsed only once."""
    if path is None:
        return _shipped(language)
    if is_weighted_lexicon(path):
        raise SociolectError(
            f"{path} is a weighted lexicon, not a dictionary of categories. Score it with the "
            f"command features, or blend it into a model with {option('use')}."
        )
    try:
        return _from_file(user_path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise SociolectError(
            f"Cannot read the dictionary {path}: {error.strerror}. Give a .dic or .dicx file."
        ) from None


@cache
def _shipped(language: str | None) -> CompiledDictionary:
    if language not in LANGUAGES:
        cause = (
            f"There is no built-in dictionary for the language {language!r}. Give"
            if language
            else f"The language of the texts is unknown. Name it with {option('lang')}, or give"
        )
        raise SociolectError(
            f"{cause} a .dic or .dicx file with {option('dictionary')}. The built-in dictionaries "
            f"are for {', '.join(LANGUAGES)}."
        )
    return CompiledDictionary(_shipped_source(language), f"{language}.dic")


def _shipped_source(language: str) -> str:
    return Path(__file__).with_name(f"{language}.dic").read_text("utf-8")


def likeliest_dictionary(text: str) -> CompiledDictionary:
    """The built-in one that lists most of the text's words, found without compiling the others."""
    words = re.findall(r"[^\W\d]{3,}", text.lower())  # Shorter ones stand in any link.

    def listed(language: str) -> int:
        terms = {line.partition("\t")[0] for line in _shipped_source(language).splitlines()}
        return sum(word in terms for word in words)

    return _shipped(max(LANGUAGES, key=listed))


@lru_cache(maxsize=4)
def _from_file(content: bytes, name: str) -> CompiledDictionary:
    try:
        source = decode_word_list(content, name)
    except SociolectError:
        raise SociolectError(
            f"{name}, line 1: this is not text in a clear encoding. Save it as UTF-8. "
            f"{why_encrypted_files_fail()}"
        ) from None
    compiled = CompiledDictionary(source, name)
    for note in compiled.notes:
        log.warning(note)
    return compiled


def distinct_names(categories: list[str], others: list[str]) -> list[str]:
    """Names that differ, in any case, from each other and from the other columns of a table."""
    taken = {"author", "lang", *others}
    names = []
    for category in categories:
        name, copy = category, 1
        while column_key(name) in taken:
            copy += 1
            name = f"{category}_{copy}"
        taken.add(column_key(name))
        names.append(name)
    return names


@kernel
def _count(
    tables: Tables,
    text: Points,
    classes: Classes,
    fold: Points,
    scanned: Tokens,
    bounds: Integers,
    room: Tokens,
    scratch: Scratch,
    counts: Floats,
) -> None:
    is_word = np.empty(len(room.kinds), np.bool_)
    for row in range(len(counts)):
        own = _between(scanned, bounds[row], bounds[row + 1])
        tokens = _between(room, 0, _split_and_count(text, classes, own, room, counts[row]))
        for token in range(len(tokens.kinds)):
            is_word[token] = _IS_WORD[tokens.kinds[token]]
        categories = counts[row, _FIRST_CATEGORY:]
        counts[row, _COVERED] += match(tables, text, fold, tokens, is_word, scratch, categories)


@kernel
def _between(tokens: Tokens, start: int, end: int) -> Tokens:
    return Tokens(tokens.kinds[start:end], tokens.starts[start:end], tokens.ends[start:end])


@helper
def _split_and_count(
    text: Points, classes: Classes, scanned: Tokens, tokens: Tokens, counts: Floats
) -> int:
    """Cut words at hyphens and underscores, and count what needs no dictionary."""
    size = 0
    for token in range(len(scanned.kinds)):
        whole, start, limit = scanned.kinds[token], scanned.starts[token], scanned.ends[token]
        while start < limit:
            kind, end, letters = whole, limit, 0
            if whole <= Kind.NUMBER.value:
                end = start
                while end < limit and text[end] != _HYPHEN and text[end] != _UNDERSCORE:
                    letters += classes[text[end]] == char.LETTER
                    end += 1
                if end == start:
                    kind, end = Kind.PUNCTUATION.value, start + 1
            counts[_WORDS] += _IS_WORD[kind]
            counts[_LONG] += letters > _SHORT_WORD
            if _COLUMN_OF_KIND[kind] >= 0:
                counts[_COLUMN_OF_KIND[kind]] += 1
            if kind == Kind.PUNCTUATION.value:
                for mark in range(len(_MARK_COLUMNS)):
                    if text[start] == _MARK_COLUMNS[mark, 0]:
                        counts[_MARK_COLUMNS[mark, 1]] += 1
            tokens.kinds[size], tokens.starts[size], tokens.ends[size] = kind, start, end
            size += 1
            start = end
    return size
