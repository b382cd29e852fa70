import random
from itertools import pairwise

import pytest

from sociolect.text.scanner import Kind, tokenize


@pytest.mark.parametrize(
    ("kind", "examples"),
    [
        (
            Kind.WORD,
            "I a can't l’amore well-known naïve snake_case 2day привет مرحبا हिन्दी می‌خواهم",
        ),
        (Kind.NUMBER, "7 3.14 1,000,000 12:30 ٣"),
        (Kind.PUNCTUATION, ". ! ¿ … « ، 。"),
        (Kind.SYMBOL, "$ € + ©"),
        (Kind.EMOTICON, ":) :-) ;P :D :'( :))) =/ <3 </3 xD XDDD ^_^ -_- o_O ^^ (:"),
        (Kind.EMOJI, "😊 👍🏽 👨‍👩‍👧 🇳🇱 ❤️ 1️⃣"),
        (Kind.HASHTAG, "#tag #Tag_2 #4ever #لبنان #東京"),
        (Kind.MENTION, "@user @_x1"),
        (Kind.LINK, "http://a.example/b?c=1#d HTTPS://A.EXAMPLE www.a.example pic.site.com/x1"),
    ],
)
def test_each_example_is_one_token_of_its_kind(kind, examples):
    assert [(t.text, t.kind) for t in tokenize(examples)] == [(e, kind) for e in examples.split()]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("(see http://a.example/b).", "( see http://a.example/b ) ."),
        ("note:Dogs bark", "note : Dogs bark"),
        ("end.Start and/or", "end . Start and / or"),
        ("me@mail.example", "me @ mail . example"),
        ("'quoted' dash- 2<3 #1", "' quoted ' dash - 2 < 3 # 1"),
        ("yes:)no😊😊", "yes :) no 😊 😊"),
        ("我爱NLP。", "我 爱 NLP 。"),
        ("a\u200bb\u00a0c", "a b c"),
    ],
)
def test_boundaries(text, tokens):
    assert [token.text for token in tokenize(text)] == tokens.split()


def test_tokens_cover_all_visible_text_once_and_in_order():
    chance = random.Random(0)
    pieces = [*"ab1 .:;-_'’#@<3/()^xDwé\n😊🇳\u200d\u0301我\ud800", "http://", "www.", "\U0010ffff"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(25)))
        tokens = tokenize(text)
        assert all(0 <= token.start < token.end <= len(text) for token in tokens)
        assert all(first.end <= second.start for first, second in pairwise(tokens))
        visible = "".join(c for c in text if c not in " \n\ud800\U0010ffff")
        assert "".join(token.text for token in tokens) == visible


def test_a_run_of_carets_is_one_token_whatever_follows():
    assert [token.text for token in tokenize("^" * 50 + "a")] == ["^" * 50, "a"]
