import pickle
import random
from collections import Counter
from copy import deepcopy

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC, LinearSVR

import sociolect
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.made_up import made_up_posts
from sociolect.features import NgramVectorizer
from sociolect.methods.base import Authors
from sociolect.text.ngrams import counting
from sociolect.text.ngrams.counting import PIECE_SIZE, Analyzer, count_ngrams
from sociolect.text.ngrams.streams import Block
from sociolect.text.ngrams.tallying import count_known
from sociolect.text.ngrams.tracing import name_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.scanner import tokenize
from sociolect.text.stop_words import blank_out
from sociolect.text.tagging import load_tagger


def random_texts(seed, count=40):
    chance = random.Random(seed)
    letters = "aabbcAB1_  \n\t.,'éÉяЯ我😊"
    return ["".join(chance.choices(letters, k=chance.randrange(200))) for _ in range(count)]


def assert_same_counts(ours, theirs, train, test):
    matrices = [(one.fit_transform(train), one.transform(test)) for one in (ours, theirs)]
    names = ours.get_feature_names_out()
    order = np.argsort(names)
    assert names[order].tolist() == theirs.get_feature_names_out().tolist()
    for mine, reference in zip(*matrices, strict=True):
        assert np.array_equal(mine.toarray()[:, order], reference.toarray())


@pytest.mark.parametrize("lowercase", [True, False])
@pytest.mark.parametrize(("lengths", "min_df"), [((1, 1), 1), ((1, 2), 2), ((2, 5), 1)])
@pytest.mark.parametrize("analyzer", ["char", "regex-word", "word"])
def test_counts_equal_scikit_learns(analyzer, lengths, min_df, lowercase):
    options = {"ngram_range": lengths, "min_df": min_df, "lowercase": lowercase}
    scanner = {"tokenizer": lambda text: [t.text for t in tokenize(text)], "token_pattern": None}
    own = {"char": {"analyzer": "char"}, "regex-word": {}, "word": scanner}[analyzer]
    ours, theirs = NgramVectorizer(analyzer, **options), CountVectorizer(**own, **options)
    assert_same_counts(ours, theirs, [*random_texts(0), ""], random_texts(1))


def test_counts_equal_scikit_learns_on_real_tweets(data):
    corpus = sociolect.read_corpus(data / "pan15/nl")
    texts = [text.replace(DOCUMENT_BREAK, "\n") for text in corpus.texts()]
    theirs = CountVectorizer(analyzer="char", ngram_range=(3, 5), min_df=2)
    assert_same_counts(NgramVectorizer("char", (3, 5), min_df=2), theirs, texts[:25], texts[25:])


@pytest.mark.parametrize("once_per_document", [True, False])
@pytest.mark.parametrize("lengths", [(1, 1), (1, 3), (4, 4), (2, 6)])
@pytest.mark.parametrize("unit", ["char", "word"])
def test_counting_only_known_ngrams_gives_the_same_rows(unit, lengths, once_per_document):
    analyzer = Analyzer(unit, *lengths, once_per_document=once_per_document)
    seen, new = ([text.replace("\t", DOCUMENT_BREAK) for text in random_texts(n)] for n in (0, 1))
    vocabulary = Vocabulary.learn(count_ngrams(seen, {"": analyzer})[""])
    for texts in ["", "a", *new, *seen[:3], "ab", ""], [""]:
        expected = vocabulary.matrix(count_ngrams(texts, {"": analyzer})[""]).toarray()
        found = count_known(Block(texts), analyzer, vocabulary).matrix()
        assert np.array_equal(found.toarray(), expected)
        assert found.nnz == np.count_nonzero(expected)


def test_an_ngram_can_count_once_per_document():
    view, text = (
        Analyzer("word", once_per_document=True),
        DOCUMENT_BREAK.join(["a a b", "a", "c c"]),
    )
    bags = count_ngrams([text], {"words": view})["words"]
    counts = dict(zip(name_ngrams(bags.keys, [text], view), bags.counts, strict=True))
    assert counts == {"a": 2, "b": 1, "c": 1, "\n": 2}


def test_a_very_long_text_is_counted_whole():
    words = random.Random(0).choices(["one", "two", "three"], k=PIECE_SIZE // 2)
    vectorizer = NgramVectorizer()
    counts = vectorizer.fit_transform(["two", " ".join(words), "one"]).toarray()
    assert dict(zip(vectorizer.get_feature_names_out(), counts[1], strict=True)) == Counter(words)
    assert counts[[0, 2]].sum(axis=1).tolist() == [1, 1]


def test_of_too_many_distinct_ngrams_the_commonest_are_kept(monkeypatch):
    monkeypatch.setattr(counting, "PIECE_SIZE", 200)
    monkeypatch.setattr(counting, "MOST_DISTINCT", 50)
    text, words = " ".join(f"often w{number} often" for number in range(500)), Analyzer("word")
    bags = count_ngrams([text], {"words": words})["words"]
    counts = dict(zip(name_ngrams(bags.keys, [text], words), bags.counts, strict=True))
    assert len(counts) == 50 and counts["often"] == 1000


def test_a_very_long_text_is_tagged_and_blanked_in_pieces_as_if_whole(monkeypatch):
    text, tagger = "The cat didn't sit on the mat. " * 30, load_tagger("textblob")
    tagged, blanked = tagger.tag(text), blank_out(["the end", text], ["the", "on"])
    monkeypatch.setattr(counting, "PIECE_SIZE", 50)
    np.testing.assert_equal(tuple(tagger.tag(text)), tuple(tagged))
    assert blank_out(["the end", text], ["the", "on"]) == blanked


def test_a_feature_is_traced_to_its_text():
    vectorizer = NgramVectorizer("word", (1, 2)).fit(["good morning"])
    text, names = "😊 GOOD  morning all", vectorizer.get_feature_names_out()
    found = {names[c]: text[a:b] for c, a, b in zip(*vectorizer.locate(text), strict=True)}
    assert found == {"good": "GOOD", "morning": "morning", "good morning": "GOOD  morning"}


def test_it_works_in_a_pipeline_and_a_copy_holds_no_text():
    authors = [["red apples and private matters", "red"], ["blue sky"], ["red car"], ["blue sea"]]
    pipeline = make_pipeline(NgramVectorizer(min_df=2), TfidfTransformer(), LogisticRegression())
    saved = pickle.dumps(clone(pipeline).fit(authors, [0, 1, 0, 1]))
    assert pickle.loads(saved).predict(["so blue", "so red"]).tolist() == [1, 0]
    assert b"private" not in saved
    assert "private" not in repr(vars(deepcopy(pipeline.fit(authors, [0, 1, 0, 1]))[0]))


@pytest.mark.parametrize("texts", ["one string", ["text", None], [float("nan")]])
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(sociolect.SociolectError, match="Give a list"):
        NgramVectorizer().fit(texts)


def test_the_ngram_method_scores_like_the_scikit_learn_recipe():
    train, test = (sociolect.read_corpus(made_up_posts(60, seed)) for seed in (0, 1))
    method = sociolect.Profiler("ngram").fit(train).models["en"].method
    ours = method.score(method.extract(Authors(test.texts())))
    options = {"min_df": 2, "sublinear_tf": True}
    union = make_union(
        TfidfVectorizer(ngram_range=(1, 2), **options),
        TfidfVectorizer(analyzer="char", ngram_range=(3, 5), **options),
    )
    texts = [[text.replace(DOCUMENT_BREAK, "\n") for text in one.texts()] for one in (train, test)]
    rows, unseen = union.fit_transform(texts[0]), union.transform(texts[1])
    gender, variety, openness = (train.targets[n].values for n in ("gender", "variety", "open"))
    margins = LinearSVC().fit(rows, gender).decision_function(unseen)
    assert ours["gender"][:, 1, 0] == pytest.approx(margins, abs=0.02)
    margins = LinearSVC().fit(rows, variety).decision_function(unseen)
    assert ours["variety"][..., 0] == pytest.approx(margins, abs=0.02)
    numbers = LinearSVR(max_iter=100_000).fit(rows, zscore(openness)).predict(unseen)
    assert ours["open"][:, 0, 0] == pytest.approx(numbers, abs=0.03)
