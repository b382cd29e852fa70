import random
import sys
import unicodedata

import polars as pl
import pytest

from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.typography import fold, fold_column, origins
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
        ("fish &amp; chips&nbsp;&#8230; &amp;lt; &zzz;", "fish & chips ... &lt; &zzz;"),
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
    assert cleaned(*texts) == [fold(unicodedata.normalize("NFC", text)) for text in texts]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("“I don’t,” ‘she’ «said»…", '"I don\'t," \'she\' "said"...'),
        ("so—well – 3−2", "so--well - 3-2"),
        ("\u200ea ❤\ufe0f \u202bشكرا\u202c hy\xadphen", "a ❤ شكرا hyphen"),
        ("ＳＮＳは１０時！？\u3000ｶﾞｲﾄﾞ〜。", "SNSは10時!? ガイド~。"),
        ("it&rsquo;s e\u200e\u0301", "it's é"),
        ("<p>it&#8217;s “so”</p>", 'it\'s "so"'),
    ],
    ids=range(6),
)
def test_typography_is_folded(written, read):
    assert cleaned(written, read) == [read, read]


def test_columns_and_strings_are_folded_alike_and_traced_back():
    choose = random.Random(0).choices
    texts = ["".join(choose("a'’…—\ufe0f\u200fｶﾊｱﾞﾟ！我", k=8)) for _ in range(500)]
    assert fold_column(pl.Series(texts)).to_list() == [fold(text) for text in texts]
    for text in texts:
        assert fold(fold(text)) == fold(text)
        assert all(
            c in fold(text[a:b]) for c, (a, b) in zip(fold(text), origins(text), strict=True)
        )


def test_no_document_holds_the_break_or_loses_its_first_word():
    parts = ["<", ">", "</p>", "<br>", "&", "#30;", "&#x1e;", "\x1e", "\0", "\r", "é", "<!--", " "]
    choose = random.Random(1).choices
    for text in cleaned(*("word " + "".join(choose(parts, k=12)) for _ in range(1000))):
        assert text.startswith("word")
        assert not {DOCUMENT_BREAK, "\r", "\0"}.intersection(text)
