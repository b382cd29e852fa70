import pickle

import numpy as np
import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.analysis.rates import category_rates
from sociolect.features import CategoryCounter
from sociolect.io import read_corpus

LANGUAGES = ["en", "es", "it", "nl"]
# The paper's three groups, and the categories of its tables 5 to 7.
REQUIRED = """
    function pronoun i we self you others article preposition negation number past present future
    swear social family affect positive_emotion optimism negative_emotion anxiety anger sadness
    cognition insight cause discrepancy tentative certainty inhibition inclusion exclusion see hear
    feel body motion space time work school home tv money assent nonfluency filler
"""


def counts_of(text):
    counter = CategoryCounter(rates=False).fit([])
    return dict(zip(counter.get_feature_names_out(), counter.transform([text])[0], strict=True))


def corpus_of(*rows):
    return read_corpus(pl.DataFrame(rows, schema=["author", "lang", "text"], orient="row"))


def test_the_worked_example_of_the_paper():
    counts = counts_of("ummm yesterday, I was with @Tim in a beautiful concert :) .")
    ones = ["pronoun", "article", "affect", "positive_emotion", "time", "nonfluency"]
    expected = dict.fromkeys([*ones, "emoticon", "mention"], 1)
    expected |= {"word_count": 10, "function": 5, "punctuation": 2}
    assert {name: counts[name] for name in expected} == expected


def test_marks_and_long_words():
    counts = counts_of("Why?? weren't seventy semi-skilled; a: b, c! #tag http://a.org/b?c 😀 3.5")
    expected = {"word_count": 11, "long_words": 2, "question_mark": 2, "exclamation_mark": 1}
    expected |= {"period": 0, "comma": 1, "colon": 1, "semicolon": 1, "punctuation": 7}
    expected |= {"emoticon": 1, "link": 1, "hashtag": 1, "mention": 0}
    assert {name: counts[name] for name in expected} == expected


def test_rates_are_counts_per_word_whatever_the_batch():
    texts = ["", ":)", *(f"we love it {'so much ' * n}" for n in (1, 40_000, 300_000, 2))]
    counter = pickle.loads(pickle.dumps(CategoryCounter().fit(texts)))
    rates, names = counter.transform(texts), list(counter.get_feature_names_out())
    assert rates[:, 0].tolist() == [0, 0, 5, 80_003, 600_003, 7]
    assert rates[2:, names.index("we")] == pytest.approx(1 / rates[2:, 0])
    assert np.array_equal(rates, np.vstack([counter.transform([text]) for text in texts]))


@pytest.mark.parametrize("language", LANGUAGES)
def test_built_in_dictionaries_share_the_papers_categories(language):
    counter = CategoryCounter(language=language).fit([])
    names = list(counter.get_feature_names_out())
    assert names == list(counts_of(""))
    assert set(REQUIRED.split()) <= set(names) and len(names[14:]) >= 50
    assert not counter.dictionary_.notes
    terms = counter.dictionary_.source.rpartition("%")[2].replace("*", "")
    assert counter.transform([terms])[0, 14:].all()


@pytest.mark.parametrize("language", LANGUAGES)
def test_built_in_dictionaries_cover_pan15(data, language):
    table = category_rates(read_corpus(data / "pan15" / language))
    assert np.average(table["in_dictionary"], weights=table["word_count"]) >= 0.55


def test_the_table_routes_by_language_and_keeps_its_columns():
    corpus = corpus_of(("a", "en", "we zorb"), ("b", "es", "nosotros zorb"), ("c", "fr", ""))
    table = category_rates(corpus)
    assert table.select("author", "lang", "word_count", "we").rows() == [
        ("a", "en", 2, 0.5),
        ("b", "es", 2, 0.5),
        ("c", "fr", 0, None),
    ]
    for rows in [0], [2], []:
        assert category_rates(corpus.take(rows)).schema == table.schema


@pytest.mark.parametrize(("language", "message"), [("fr", "'fr'"), (None, "lang=")])
def test_another_language_needs_a_dictionary(tmp_path, language, message):
    corpus = corpus_of(("a", language, "nous zorb"))
    with pytest.raises(SociolectError, match=f"author 'a': .*{message}.*dictionary="):
        category_rates(corpus)
    (tmp_path / "fr.dic").write_text("%\n1 we\n%\nnous 1")
    assert category_rates(corpus, tmp_path / "fr.dic")["we"].to_list() == [0.5]


def test_a_file_is_parsed_once_unless_it_changes(tmp_path):
    path = tmp_path / "mine.dic"
    path.write_text("%\n1 a\n%\nzorb 1")
    first = CategoryCounter(path).fit([]).dictionary_
    assert CategoryCounter(path).fit([]).dictionary_ is first
    path.write_text("%\n1 b\n%\nzorb 1")
    assert CategoryCounter(path).fit([]).get_feature_names_out()[-1] == "b"
