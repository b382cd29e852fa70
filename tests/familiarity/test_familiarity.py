import random
import re

import numpy as np
import pytest

from sociolect.corpus import DOCUMENT_BREAK
from sociolect.familiarity import style
from sociolect.familiarity.detector import Familiarity, count_style
from sociolect.io import read_corpus
from sociolect.profiler.excerpts import excerpts

LATIN, CYRILLIC = "abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуф"
HAN = "".join(map(chr, range(0x4E00, 0x5600)))


def writers(count, seed, language=0, letters=LATIN, posts=60, words=15, addresses=0.12):
    """Authors of a made-up language with Zipf's law, who differ in their number of addresses."""
    spelling, chance = random.Random(language), random.Random(seed)
    lengths = (2, 3) if letters != HAN else (1, 1)
    vocabulary = [
        "".join(spelling.choices(letters, k=spelling.randint(*lengths) + rank // 100))
        for rank in range(500)
    ]
    weights = np.cumsum(1 / np.arange(1, 501)).tolist()

    def post(rate):
        text = (" " if letters != HAN else "").join(
            chance.choices(vocabulary, cum_weights=weights, k=words)
        )
        return text + "." + " @friend" * sum(chance.random() < rate for _ in range(10))

    rates = [addresses * chance.lognormvariate(0, 0.4) for _ in range(count)]
    return [DOCUMENT_BREAK.join(sorted(post(rate) for _ in range(posts))) for rate in rates]


def measured(texts):
    return count_style(texts), np.array([len(text) for text in texts])


def fitted(texts, genres=None):
    parts = [(owner, part) for owner, text in enumerate(texts) for part in excerpts(text, 0)]
    owners = np.array([*range(len(texts)), *(owner for owner, _ in parts)])
    return Familiarity.fit(*measured([*texts, *(part for _, part in parts)]), owners, genres)


def flagged(familiarity, texts):
    return familiarity.unfamiliar(*measured(texts)).mean()


PROSE = {"posts": 6, "words": 150, "addresses": 0}


@pytest.fixture(scope="module", params=[34, 200])
def of_posts(request):
    return fitted(writers(request.param, seed=1))


def test_counts_agree_with_regular_expressions():
    chance = random.Random(0)
    pieces = [
        "a",
        "Word",
        "Ж",
        "7",
        " ",
        " ",
        "\n",
        DOCUMENT_BREAK,
        "@",
        "#",
        "http://",
        "https://",
        ".",
    ]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(40))) for _ in range(500)]
    for text, profile in zip(texts, count_style(texts), strict=True):
        rest, addresses = re.subn(r"(?:[@#](?=[^\0- ])|https?://)[!-\x7f]*", " ", text)
        words = re.findall(r"[^\W\d]+", rest)
        assert profile[style.ADDRESSES] == addresses
        assert profile[style.WORDS].sum() == sum(len(word) <= 3 for word in words)
        assert profile[style.SCRIPTS].sum() == sum(map(len, words))
        assert profile[style.LINE_BREAKS] == text.count("\n")
        assert profile[style.DOCUMENT_BREAKS] == text.count(DOCUMENT_BREAK)
        assert profile[style.CHARACTERS] == len(text)


def test_a_long_text_is_sampled_from_all_its_parts():
    (profile,) = count_style(["a" * 1_000_000 + "ж" * 3_000_000])
    assert profile[style.SCRIPTS][[0, 2]] / style.LONGEST_SAMPLE == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("posts", [1, 10, 60])
def test_unseen_authors_of_the_same_kind_pass(of_posts, posts):
    texts = writers(300, seed=2, posts=posts)
    assert flagged(of_posts, texts) <= 0.01
    assert flagged(of_posts, [text.replace(DOCUMENT_BREAK, " ") for text in texts]) <= 0.02


def test_another_language_genre_or_script_is_flagged(of_posts):
    assert flagged(of_posts, writers(30, seed=2, language=1)) == 1
    assert flagged(of_posts, writers(30, seed=2, **PROSE)) == 1
    for letters in CYRILLIC, HAN:
        assert flagged(of_posts, writers(30, seed=2, letters=letters, posts=1)) == 1


def test_posts_are_unfamiliar_to_a_model_of_prose_but_not_to_a_model_of_both():
    prose, posts = writers(100, seed=1, **PROSE), writers(50, seed=2)
    assert flagged(fitted(prose), posts) > 0.9
    assert (
        flagged(fitted(prose + writers(30, seed=3)), posts + writers(50, seed=4, **PROSE)) <= 0.02
    )


def test_named_genres_are_familiar_however_rare_and_in_any_mix():
    texts = writers(300, seed=1, **PROSE) + writers(12, seed=2) + writers(1, seed=3, **PROSE)
    familiarity = fitted(texts, np.repeat([5, 2, 7], [300, 12, 1]))
    prose, posts = writers(100, seed=4, **PROSE), writers(100, seed=5)
    assert flagged(familiarity, prose + posts) <= 0.02
    assert flagged(familiarity, writers(20, seed=6, language=1)) == 1
    for some in prose, posts, prose + posts:
        assert not familiarity.shifted(count_style(some).sum(axis=0), len(some))


def test_a_script_without_spaces():
    familiarity = fitted(writers(60, seed=1, letters=HAN))
    assert flagged(familiarity, writers(100, seed=2, letters=HAN)) <= 0.01
    assert flagged(familiarity, writers(20, seed=2, letters=HAN, language=1)) == 1
    assert flagged(familiarity, writers(20, seed=2, posts=1)) == 1


def test_a_small_shift_shows_only_in_many_authors_together():
    familiarity = fitted(writers(200, seed=1))
    same, foreign = writers(200, seed=2), writers(200, seed=3, language=1, posts=4)
    mixed = [own + DOCUMENT_BREAK + other for own, other in zip(same, foreign, strict=True)]
    assert flagged(familiarity, mixed) < 0.5
    assert familiarity.shifted(count_style(mixed).sum(axis=0), 200)
    assert not familiarity.shifted(count_style(same).sum(axis=0), 200)


@pytest.mark.parametrize(
    "texts", [[""] * 4, ["", "", "", "one"], ["1", "2", "!", "😊"], ["Hi all"] * 4]
)
def test_training_on_next_to_nothing_accepts_the_same_texts(texts):
    assert flagged(fitted(texts), [*texts, "", "\ud800"]) == 0


def test_rows_are_independent(of_posts):
    profiles, sizes = measured([*writers(5, seed=2), *writers(5, seed=2, language=1), ""])
    alone = [of_posts.unfamiliar(profiles[[row]], sizes[[row]])[0] for row in range(11)]
    assert alone == list(of_posts.unfamiliar(profiles, sizes)) == [False] * 5 + [True] * 5 + [False]


def test_real_languages_and_genres(data):
    texts = {name: read_corpus(data / "pan15" / name).texts() for name in ("en", "es", "it", "nl")}
    for name, own in texts.items():
        familiarity = fitted(own[::2])
        assert flagged(familiarity, own[1::2]) <= 0.03
        assert all(flagged(familiarity, texts[other]) > 0.9 for other in texts.keys() - {name})
    assert flagged(fitted(texts["en"]), read_corpus(data / "pan14/blogs").texts()) > 0.6
