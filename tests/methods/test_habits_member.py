from dataclasses import replace

import numpy as np
import pytest

from sociolect.corpus import DOCUMENT_BREAK, Target
from sociolect.methods.base import Authors, Training
from sociolect.methods.stack.habits_member import HabitsMember
from sociolect.methods.stack.member import Settings
from sociolect.text.habits import HABITS, measure_habits
from sociolect.text.ngrams.streams import Block

ROWS = np.arange(40)


def fitted(frame, first, second):
    texts = [frame.format((first, second)[row % 2]) for row in ROWS]
    training = Training([Target("topic", ("a", "b"), ROWS % 2.0)], texts, ROWS, 0 * ROWS, ROWS % 5)
    member = HabitsMember()
    member.fit(member.extract(Authors(texts)), ROWS, training, [], Settings())
    return member, training


def scores(member, *texts):
    return member.score(member.extract(Authors(list(texts))))["topic"]


def test_habits_are_those_counted_by_hand():
    text = f"@ann so so GOOD!!{DOCUMENT_BREAK}it is so"
    found = dict(zip(HABITS, measure_habits(Block(["so it is", text, ""]))[1], strict=True))
    of_nine_tokens = {
        "words repeated at once": 1,
        "words repeated soon": 2,
        "capitalised words": 1,
        "words in capitals": 1,
        "doubled signs": 1,
        "punctuation": 2,
        "mentions": 1,
    }
    in_one_of_two_posts = [
        "posts with punctuation",
        "posts with mentions",
        "posts that open with a mention",
        "posts that open in lower case",
        "posts that end in a word",
        "posts that end in punctuation",
    ]
    assert found == pytest.approx(
        dict.fromkeys(HABITS, 0)
        | {name: np.sqrt(count / 9) for name, count in of_nine_tokens.items()}
        | dict.fromkeys(in_one_of_two_posts, np.sqrt(1 / 2))
        | {"long text": np.log(9), "many posts": np.log(2), "long words": np.log1p(14 / 6)}
        | {"long posts": np.log(6 * 3) / 2, "posts of uneven length": np.log(6 / 3) / 2}
    )


@pytest.mark.parametrize(
    ("frame", "seen", "unseen"),
    [
        ("I think of the {} with you", ("mother", "church"), ("sister", "prayer")),
        ("yo pienso en la {} con ellos", ("abuelas", "iglesia"), ("hermana", "biblia")),
    ],
)
def test_a_word_that_nobody_used_counts_by_its_category(frame, seen, unseen):
    member, _ = fitted(frame, *seen)
    assert scores(member, *map(frame.format, unseen))[:, :, 0].argmax(axis=1).tolist() == [0, 1]
    names, amounts = member.indicators("topic")
    assert {name for name, own in zip(names, amounts, strict=True) if own[0, 0] > 0} >= {"[family]"}


@pytest.mark.parametrize("text", ["My sister is 30!", "\u200e", "a prayer " * 7000])
def test_a_restored_member_splits_its_score_exactly(text):
    member, _ = fitted("I think of the {} with you", "mother", "church")
    restored = HabitsMember.restore(member.state())
    weights = np.array([[0.5], [-2.0]])
    parts = restored.attribute(text, restored.extract(Authors([text])), "topic", weights)
    expected = (scores(member, text)[0] * weights).sum()
    assert parts.base + parts.amounts.sum() == pytest.approx(expected, abs=1e-5)


def test_a_category_is_credited_to_its_word():
    member, _ = fitted("I think of the {} with you", "mother", "church")
    text = "I think of the sister with you"
    features = member.extract(Authors([text]))
    starts, ends, amounts, _ = member.attribute(text, features, "topic", np.array([[1.0], [0.0]]))
    strongest = amounts.argmax()
    assert text[starts[strongest] : ends[strongest]] == "sister"


def test_it_is_left_out_where_there_is_much_text():
    member, training = fitted("{}", "mother", "church")
    assert member.suits(training)
    assert not member.suits(replace(training, texts=["word " * 60_000] * len(ROWS)))


def test_a_target_is_scored_alike_beside_one_that_other_authors_have():
    alone, training = fitted("I think of the {} with you", "mother", "church")
    partial = Target("age", (), np.where(ROWS % 4 == 0, np.nan, ROWS))
    training = replace(training, targets=[partial, *training.targets])
    beside = HabitsMember()
    beside.fit(beside.extract(Authors(training.texts)), ROWS, training, [], Settings())
    texts = "my sister", "a prayer"
    np.testing.assert_allclose(scores(beside, *texts), scores(alone, *texts), atol=1e-6)
