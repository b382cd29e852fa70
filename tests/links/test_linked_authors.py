import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, nonsense, people, posts

from sociolect.io import read_corpus
from sociolect.links.groups import link_authors


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def link(corpus):
    return link_authors(corpus, np.arange(len(corpus)))


def together(linked):
    groups = [np.flatnonzero(linked.groups == group).tolist() for group in np.unique(linked.groups)]
    return [rows for rows in groups if len(rows) > 1]


def test_copies_join_the_given_groups(rng):
    documents = [posts(rng) for _ in range(30)]
    documents[7][:8] = documents[2][:8]
    given = np.arange(30) + 100
    given[20] = given[7]
    linked = link_authors(corpus_of(documents), given)
    assert together(linked) == [[2, 7, 20]]
    assert set(linked.groups) == set(range(28))
    assert linked.reasons == ["2 authors in 1 group have much of their text in common."]


def test_viral_posts_and_stock_phrases_link_nobody(rng):
    viral, retweets = posts(rng, 8), posts(rng, 3)
    phrases = ["Happy new year", "Thanks!", "good morning", "lol", "me too", "so true"]
    documents = [posts(rng) + viral + phrases for _ in range(40)]
    documents += [retweets[:1], retweets[:1], phrases, phrases]
    documents += [posts(rng) + retweets for _ in range(2)]
    linked = link(corpus_of(documents))
    assert (together(linked), linked.reasons) == ([], [])


def test_one_long_document_links(rng):
    documents = [posts(rng, 1, words=200) for _ in range(20)]
    documents[11] = documents[4]
    assert together(link(corpus_of(documents))) == [[4, 11]]


def test_a_ring_of_many_copies_is_one_group(rng):
    script = posts(rng)
    documents = [script + posts(rng, 2) for _ in range(40)] + [posts(rng) for _ in range(160)]
    assert together(link(corpus_of(documents))) == [list(range(40))]


def test_weak_links_do_not_chain_but_a_copy_within_the_chain_holds(rng):
    own = [posts(rng, 30) for _ in range(60)]
    documents = [own[row] + own[row - 1][:6] for row in range(60)]
    assert together(link(corpus_of([*documents, documents[5]]))) == [[5, 60]]


def test_an_aggregator_does_not_merge_its_sources(rng):
    documents = [posts(rng) for _ in range(50)]
    everything = [post for own in documents for post in own]
    assert together(link(corpus_of([*documents, everything]))) == []


@pytest.mark.parametrize("seed", range(5))
def test_links_match_a_comparison_of_all_pairs(seed):
    rng = np.random.default_rng(seed)
    documents = [posts(rng) for _ in range(60)]
    for one, other in rng.permutation(60).reshape(-1, 2):
        count = rng.integers(10)
        documents[one][:count] = documents[other][:count]
    expected = [
        [one, other]
        for one in range(60)
        for other in range(one + 1, 60)
        if len(set(documents[one]) & set(documents[other])) >= 5
    ]
    corpus = corpus_of(documents)
    shuffled = read_corpus(corpus.documents.sample(fraction=1, shuffle=True, seed=seed))
    assert together(link(corpus)) == together(link(shuffled)) == expected


@pytest.mark.parametrize(("count", "accounts"), [(10, 4), (20, 2), (150, 4)])
def test_people_with_several_accounts_are_found_with_one_target(rng, count, accounts):
    linked = link(corpus_of(*people(rng, count, accounts), targets=["gender"]))
    assert (np.ptp(linked.groups.reshape(count, accounts), axis=1) == 0).all()
    assert linked.groups.max() + 1 >= 0.98 * count
    assert "one person" in linked.reasons[0]


def test_a_few_repeated_people_among_many_others(rng):
    (repeated, labels), (single, other_labels) = people(rng, 6, 2), people(rng, 80, 1)
    linked = link(corpus_of(repeated + single, labels + other_labels))
    assert together(linked) == np.arange(12).reshape(6, 2).tolist()


def test_equal_labels_without_similar_text_link_nobody(rng):
    documents, labels = people(rng, 20, 3)
    assert link(corpus_of(documents, [labels[row] for row in rng.permutation(60)])).reasons == []


@pytest.mark.parametrize(
    ("authors", "label"),
    [
        (200, lambda row, rng: rng.integers([2, 4, 6])),
        (60, lambda row, rng: rng.integers([3, 3, 3, 3])),
        (120, lambda row, rng: [row % 40]),
        (120, lambda row, rng: [row % 40, row % 40, row % 40]),
        (120, lambda row, rng: [row % 30, row % 30 // 3, row // 60]),
        (60, lambda row, rng: [row % 2, row % 3, row % 6]),
        (240, lambda row, rng: [row % 4, row % 5, row % 20]),
    ],
)
def test_labels_that_the_text_predicts_are_not_a_person(rng, authors, label):
    labels = [
        {f"label{place}": f"c{value}" for place, value in enumerate(label(row, rng))}
        for row in range(authors)
    ]
    habits = {item: nonsense(rng, 10) for own in labels for item in own.items()}
    documents = [
        posts(rng, habits=[word for item in own.items() for word in habits[item]]) for own in labels
    ]
    assert link(corpus_of(documents, labels, targets=list(labels[0]))).reasons == []


def test_rates_stand_in_for_text(rng):
    _, labels = people(rng, 20, 3)
    rates = np.repeat(rng.normal(size=(20, 30)), 3, axis=0) + rng.normal(0, 0.3, (60, 30))
    frame = pl.DataFrame(labels).with_columns(
        author=pl.Series([f"a{row:02}" for row in range(60)]),
        **{f"rate{column}": rates[:, column] for column in range(30)},
    )
    assert together(link(read_corpus(frame, rates=True))) == np.arange(60).reshape(20, 3).tolist()


def test_no_text_and_a_single_author(rng):
    _, labels = people(rng, 20, 2)
    assert link(corpus_of([[""]] * 40, labels)).reasons == []
    assert link(corpus_of([posts(rng)], labels)).groups.tolist() == [0]


def test_scikit_learn_is_not_imported():
    code = "import sys, sociolect.links.groups; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("languages", ["en", "es", "it", "nl", "en es it nl"])
def test_pan15_files_people_repeatedly(data, languages):
    corpus = read_corpus(*(data / "pan15" / name for name in languages.split()), targets=["gender"])
    linked = link(corpus)
    assert "one person" in linked.reasons[-1]
    assert linked.groups.max() < 0.6 * len(corpus)


@pytest.mark.parametrize("name", ["pan17/ar", "pan14/blogs", "blogs"])
def test_other_corpora_do_not(data, name):
    corpus = read_corpus(data / name)
    linked = link(corpus)
    assert not any("one person" in reason for reason in linked.reasons)
    assert linked.groups.max() > 0.97 * len(corpus)
