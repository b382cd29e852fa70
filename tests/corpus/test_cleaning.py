import random
import sys
import unicodedata

import polars as pl
import pytest

from sociolect.corpus import DOCUMENT_BREAK
from sociolect.io import read_corpus


def cleaned(*texts):
    authors = [f"{number:07}" for number in range(len(texts))]
    return read_corpus(pl.DataFrame({"author": authors, "text": texts})).texts()


@pytest.mark.parametrize(
    "text",
    ["I <3 you", "a < b > c", "a<b and c>d", "<sigh> ok", "the <script> tag", "x.org/?a&copy=1"],
)
def test_plain_text_is_left_alone(text):
    assert cleaned(text) == [text]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("fish &amp; chips&nbsp;&#8230; &amp;lt; &zzz;", "fish & chips … &lt; &zzz;"),
        ('see <a href="http://example.org">this</a> <3 <sigh>', "see this <3 <sigh>"),
        ("<p>one</p><p>t<b>w</b>o<br/>three</p>", "one\n\ntwo\nthree"),
        ("<p>a<script>b</script><style>c</style><!-- d --> &lt;i&gt;</p>", "a <i>"),
        ("one\r\ntwo\rthree\x00", "one\ntwo\nthree"),
        ("<div>" * 5000 + "deep</div>", "deep"),
    ],
    ids=range(6),
)
def test_markup_entities_and_line_ends(written, read):
    assert cleaned(written) == [read]


def test_every_character_is_composed():
    decomposable = [chr(c) for c in range(sys.maxunicode) if unicodedata.decomposition(chr(c))]
    texts = [f"a{character}a" for character in decomposable if character != "\xa0"]
    texts += [unicodedata.normalize("NFD", text) for text in [*texts, "한국어"]]
    assert cleaned(*texts) == [unicodedata.normalize("NFC", text) for text in texts]


def test_no_document_holds_the_break_or_loses_its_first_word():
    parts = ["<", ">", "</p>", "<br>", "&", "#30;", "&#x1e;", "\x1e", "\0", "\r", "é", "<!--", " "]
    choose = random.Random(1).choices
    for text in cleaned(*("word " + "".join(choose(parts, k=12)) for _ in range(1000))):
        assert text.startswith("word")
        assert not {DOCUMENT_BREAK, "\r", "\0"}.intersection(text)
