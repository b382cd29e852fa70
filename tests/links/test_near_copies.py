import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, nonsense, posts

import sociolect
from sociolect.analysis.audit import overlap
from sociolect.links import letters
from sociolect.links.groups import author_groups
from sociolect.links.pairs import linked_groups
from sociolect.links.shared_text import shared_text
from sociolect.links.shingles import match

SCRIPTS = {
    "latin": (0x61, 26, " "),
    "cyrillic": (0x430, 32, " "),
    "thai": (0xE01, 46, ""),
    "chinese": (0x4E00, 2000, ""),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def text(rng, length, script="latin"):
    first, count, space = SCRIPTS[script]
    words = rng.integers(first, first + count, (length // 5, 5))
    return space.join("".join(map(chr, word)) for word in words)[:length]


def groups(documents, labels=None):
    pairs = shared_text([corpus_of(documents, labels)]).pairs
    return [rows.tolist() for rows in linked_groups(pairs)] if len(pairs) else []


def genders(rng, count):
    return [{"gender": gender} for gender in rng.choice(["female", "male"], count).tolist()]


def with_typos(original):
    return "".join("q" if place % 40 == 25 else one for place, one in enumerate(original))


EDITS = {
    "exact": lambda original: original,
    "recased": lambda original: original.upper().replace(" ", ", ") + "!",
    "typos": with_typos,
    "another word": lambda original: f"{original[:24]}xyz{original[30:]}",
    "cut": lambda original: original[-max(50, len(original) // 10) :],
}


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("length", [60, 400, 5000])
def test_copies_are_linked_at_any_length_and_in_any_script(rng, script, length):
    texts = [text(rng, length, script) for _ in range(20)]
    texts += [edit(original) for edit, original in zip(EDITS.values(), texts, strict=False)]
    assert groups([[one] for one in texts]) == [[row, 20 + row] for row in range(len(EDITS))]


def test_most_posts_shared_within_one_cell(rng):
    documents = [posts(rng) for _ in range(20)]
    cells = [[" ".join(own)] for own in documents]
    reordered = [" ".join(rng.permutation(documents[3][:12] + posts(rng, 8)))]
    assert groups([*cells, reordered, documents[5]]) == [[3, 20], [5, 21]]


def test_a_text_that_repeats_itself_counts_once(rng):
    slogan, post = "I just uploaded a new photo to my album, ", posts(rng, 1)[0]
    documents = [[slogan + word for word in nonsense(rng, 50)] for _ in range(3)]
    documents += [[f"{post} " * 300], [f"{post} " * 200], ["ha" * 300], ["ha" * 300]]
    assert groups(documents) == [[3, 4]]


def test_stock_answers_and_a_song_in_common_link_nobody(rng):
    song = text(rng, 800)
    documents = [["I don't know."], ["i dont know"], *[["I would prefer not to answer this"]] * 2]
    documents += [[text(rng, size), song] for size in (800, 2000, 9000)]
    assert groups(documents) == []


@pytest.mark.parametrize("prompts", [1, 8])
def test_a_prompt_links_nobody_and_hides_no_copy(rng, prompts):
    questions = [text(rng, 500) for _ in range(prompts)]
    answers = [text(rng, 150) for _ in range(160)]
    answers += [answers[0], with_typos(answers[1])]
    documents = [[f"{questions[row % prompts]} {answer}"] for row, answer in enumerate(answers)]
    assert groups(documents, genders(rng, 162)) == [[0, 160], [1, 161]]


def test_copies_stay_together_within_a_template_that_is_too_widespread(rng):
    form = text(rng, 1500)
    documents = [[f"{form} {text(rng, 120)}"] for _ in range(40)]
    found = shared_text([corpus_of([*documents, documents[7]])])
    assert (found.pairs.tolist(), len(found.widespread)) == ([[7, 40]], 41)


def test_a_short_text_with_many_holders_is_viral_unless_they_have_one_label(rng):
    viral, submitted = text(rng, 100), text(rng, 100)
    documents = [[submitted]] * 30 + [[viral]] * 2000 + [[text(rng, 100)] for _ in range(500)]
    labels = [{"gender": "male"}] * 30 + genders(rng, 2500)
    assert groups(documents, labels) == [list(range(30))]
    assert groups(documents) == []


def test_a_feed_is_no_link_but_many_exact_copies_of_a_long_text_are(rng):
    feed, essay = posts(rng), text(rng, 600)
    documents = [[essay]] * 15 + [feed + posts(rng, 2) for _ in range(15)]
    documents += [posts(rng, 3) for _ in range(90)]
    assert groups(documents, genders(rng, 120)) == [list(range(15))]


def test_half_a_corpus_from_one_source_is_one_group_that_still_leaves_folds(rng):
    documents = [[text(rng, 400)]] * 60 + [[text(rng, 400)] for _ in range(60)]
    labels = [{"gender": "male"}] * 60 + genders(rng, 60)
    assert groups(documents, labels) == [list(range(60))]
    table = sociolect.evaluate(corpus_of(documents, labels), folds=4).table()
    accuracy = table.filter(measure="accuracy").row(0, named=True)
    assert accuracy["high"] - accuracy["low"] > 1.5 * (
        accuracy["plain_high"] - accuracy["plain_low"]
    )


def test_copies_that_fill_the_corpus_are_not_grouped_but_told_of(rng, caplog):
    corpus = corpus_of([[text(rng, 400)]] * 20 + [[text(rng, 400)]] * 20, genders(rng, 40))
    assert author_groups(corpus, "auto").groups.tolist() == list(range(40))
    assert "40 authors have most of their text in common" in caplog.text


def test_near_copies_in_a_test_corpus(rng):
    texts = [text(rng, 200) for _ in range(20)]
    copies = [edit(original) for edit, original in zip(EDITS.values(), texts, strict=False)]
    test = corpus_of([[one] for one in [*copies, text(rng, 200)]], prefix="b")
    assert overlap(corpus_of([[one] for one in texts]), test).rows.tolist() == [0, 1, 2, 3, 4]


def test_equal_rates_are_copies_unless_they_say_little(rng):
    rates = rng.random((20, 12))
    rates[15], rates[[2, 4]] = rates[9], np.eye(12)[0]
    frame = pl.DataFrame(rates).with_columns(author=pl.Series([f"a{n:02}" for n in range(20)]))
    assert shared_text([sociolect.read_corpus(frame, rates=True)]).pairs.tolist() == [[9, 15]]


def test_answers_submitted_twice_do_not_pass_as_skill(rng):
    answers, labels = [text(rng, 400) for _ in range(120)], genders(rng, 120)
    documents = [[answer] for answer in answers + [with_typos(one) for one in answers[:80]]]
    table = sociolect.evaluate(corpus_of(documents, labels + labels[:80]), folds=4).table()
    accuracy = table.filter(measure="accuracy").row(0, named=True)
    assert accuracy["low"] < 0.5 < 0.7 < accuracy["plain"]


@pytest.mark.parametrize("seed", range(5))
def test_matches_count_the_letters_and_documents_put_in_common(seed):
    rng = np.random.default_rng(seed)
    common, own, other = (
        ["".join(nonsense(rng, words)) for words in rng.integers(6, 30, rng.integers(1, 9))]
        for _ in range(3)
    )
    corpus = corpus_of([common + own + own, [". ".join(other + common).upper()]])
    found = match(letters.letters_of([corpus], np.arange(2)), np.array([[0, 1]]))[0]
    sizes = [len("".join(part)) for part in (common, common + own, common + other)]
    assert found[1] == len(common)
    # A letter beside a shared document agrees by chance, and a repeat adds its two seams.
    assert sizes[0] <= found[0] <= sizes[0] + 4
    assert sizes[1] <= found[3] <= sizes[1] + 14 * len(own)
    assert found[4] == sizes[2]


def test_only_the_start_of_a_huge_author_is_held_in_memory(rng, monkeypatch):
    monkeypatch.setattr(letters, "MOST_CHARACTERS", 600)
    huge = text(rng, 5000)
    assert letters.letters_of([corpus_of([[huge]])], np.arange(1)).bounds.tolist() == [0, 500]
    assert groups([[huge], [text(rng, 5000)], [huge]]) == [[0, 2]]
