"""What keyboards and programs substitute changes no answer."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sociolect
from sociolect.features import CategoryCounter, NgramVectorizer
from sociolect.methods import NAMES
from sociolect.methods.base import Authors
from sociolect.profiler.storage.container import read_state, write_state
from sociolect.profiler.storage.schema import VERSION
from sociolect.text.ngrams.counting import count_ngrams

STORED = Path(__file__).parent.parent / "models" / "format-1"
PLAIN = 'I don\'t know... "home"--at 10! ❤'
FANCY = "\u200eI don’t know… “home”—at １０！ ❤\ufe0f"


@pytest.mark.parametrize("method", NAMES)
def test_a_stored_model_answers_both_spellings_alike(method):
    model, posts = sociolect.load(STORED / f"{method}.sociolect"), STORED / "made-up-posts.csv"
    plain, fancy = (
        model.predict(pl.read_csv(posts).with_columns(pl.col("text") + f" {ending}"))
        for ending in (PLAIN, FANCY)
    )
    assert_frame_equal(plain, fancy, check_exact=True)


def test_the_vectorizer_folds_and_still_points_into_the_given_text():
    vectorizer = NgramVectorizer().fit([FANCY])
    assert (vectorizer.transform([PLAIN]) != vectorizer.transform([FANCY])).nnz == 0
    names = vectorizer.get_feature_names_out()
    found = {names[c]: FANCY[a:b] for c, a, b in zip(*vectorizer.locate(FANCY), strict=True)}
    assert found.items() >= {"don't": "don’t", ".": "…", "home": "home", "10": "１０"}.items()


@pytest.mark.parametrize("terms", ["don't,X\n❤,X\n10,X", "don’t,X\n❤\ufe0f,X\n１０,X\n\ufe0f,X"])
def test_a_dictionarys_terms_match_both_spellings(terms, tmp_path):
    (tmp_path / "mine.dicx").write_text(f"DicTerm,mine\n{terms}", "utf-8")
    plain, fancy = CategoryCounter(tmp_path / "mine.dicx", rates=False).fit_transform(
        [PLAIN, FANCY]
    )
    assert plain.tolist() == fancy.tolist() and plain[-1] == 3


@pytest.mark.parametrize(
    ("name", "script", "folded", "learned"),
    [
        ("‹n’t›", 0, "I don't!", "I don’t!"),
        ("‹です›", 24, "です!? it's", "です！？ it's"),
        ("‹n't›", 0, "n't!", "n't!"),
    ],
)
def test_a_format_1_model_is_given_the_spelling_that_it_learned(
    name, script, folded, learned, tmp_path
):
    state, version = read_state(STORED / "stack.sociolect", VERSION)
    (model,) = state["models"]
    model["method"]["named"]["signs"]["gender"]["names"][:50] = [name] * 50
    (style,) = model["familiarity"]["styles"]
    style["scripts"][script] = True
    style["norms"]["rates"][195:209] = [0.02] + [1e-6] * 13  # Its signs were not ASCII.
    write_state(state, version, tmp_path / "model")
    sociolect.load(tmp_path / "model").save(tmp_path / "again")
    ours, unchanged = (
        sociolect.load(one).models["en"] for one in (tmp_path / "again", STORED / "stack.sociolect")
    )
    keys = [
        np.sort(
            count_ngrams([text], one.method.extract(Authors([]))["ngrams"].analyzers)["signs"].keys
        )
        for one, text in ((ours, folded), (unchanged, learned))
    ]
    np.testing.assert_array_equal(*keys)
    assert (ours.familiarity.styles[0].norms.spreads[195] == 1) == (folded != learned)
