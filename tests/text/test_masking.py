import random

import pytest

from sociolect.text.masking import TopicMask
from sociolect.text.ngrams.counting import PIECE_SIZE
from sociolect.text.scanner import tokenize

ENGLISH = TopicMask(["i", "was", "in", "the", "and", "😊", "+"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("I was in Dublin, and THE craic was GRAND!!", "I was in Ẋẋ, and THE ẋẋ was ẊẊ!!"),
        ("#the @in www.rte.ie/news 2016 :-)", "#ẋẋ @ẋẋ http://ẋẋ 0 :-)"),
        ("😊 🇮🇪 £5 + ann@rte.ie", "😊 🔲 ¤0 + ẋẋ@ẋẋ.ẋẋ"),
        ("in\n\nthe Дублин\x1eدبلن  and", "in\n\nthe Ẋẋ\x1eẋẋ  and"),
        ("The Hague was in The Hague", "The Ẋẋ was in Ẋẋ Ẋẋ"),
        ("", ""),
    ],
)
def test_only_common_words_and_the_form_of_the_rest_stay(text, masked):
    assert ENGLISH.apply(["the end", text, "x"]) == ["the ẋẋ", masked, "ẋẋ"]
    assert ENGLISH.apply([masked]) == [masked]


def test_words_rank_by_their_authors_and_need_five():
    texts = ["Both " + "one " * 50, *["both some"] * 5, "BOTH", *["few"] * 4]
    assert TopicMask.learn(texts).words == ["both", "some"]
    assert TopicMask.learn(texts, size=1).words == ["both"]
    assert TopicMask.learn(["", "..."]).apply(["a b"]) == ["ẋẋ ẋẋ"]


def test_a_name_is_masked_however_many_use_it():
    texts = ["Well I think I'm in Dublin. The NHS, so"] * 6 + ["in dublin the"]
    assert set(TopicMask.learn(texts).words) == {"well", "i", "think", "i'm", "in", "the", "so"}


@pytest.mark.parametrize(
    ("usual", "text", "masked"),
    [
        # All the letters of each name are common, but not in its order.
        ("私はダンスのブリキです", "私はダブリンの学生です", "私はẋẋのẋẋです"),
        ("ฉันไปดูหนังกับลิน", "ฉันไปดับลิ", "ฉันไปẋẋ"),
        ("我们在家里的", "@家里的 我在家", "@ẋẋ 我在家"),
        ("我们在家里的", "我在都柏林的家", "我在ẋẋ的家"),
    ],
)
def test_scripts_without_spaces(usual, text, masked):
    assert TopicMask.learn([usual] * 5).apply([text]) == [masked]


def test_any_text_is_traced_back_to_its_places(monkeypatch):
    chance = random.Random(0)
    parts = [*" \n\x1e.,'#@:/-東京はのダブไป😊🇮🇪£1\u0301İ", "the ", "Dublin", "http://", "in"]
    texts = ["".join(chance.choices(parts, k=chance.randrange(30))) for _ in range(300)]
    mask = TopicMask.learn(texts, size=8)
    for text, masked in zip(texts, mask.apply(texts), strict=True):
        traced = mask.trace(text)
        assert traced.text == masked and "Dublin" not in masked
        places = list(zip(traced.starts.tolist(), traced.ends.tolist(), strict=True))
        assert "".join(text[start:end] for start, end in dict.fromkeys(places)) == text
        edges = {edge for token in tokenize(text) for edge in (token.start, token.end)}
        for character, (start, end) in zip(masked, places, strict=True):
            assert character == text[start:end] or {start, end} <= edges


def test_a_very_long_text_is_masked_whole():
    count = PIECE_SIZE // 10 + 9
    assert ENGLISH.apply(["in Dublin " * count]) == ["in Ẋẋ " * count]
