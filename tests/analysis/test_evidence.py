"""A case: two hypotheses, their ratio, and what is left of it without a word or a passage."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

import sociolect
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES

STORED = Path(__file__).parents[1] / "models"
MARKUP = "<b>south</b>, $x$"
POSTS = (
    made_up_posts(300, seed=0).drop("open").with_columns(pl.col("variety").replace("south", MARKUP))
)
NOTE = ["Back to the orchard today, lorry!", "Never tried a windmill in the rain, lorry."]
NOTE += ["Nothing new at the marsh again, lorry."]


@pytest.fixture(scope="module")
def model():
    """With few authors from the north."""
    few = (pl.col("variety") != "north") | (pl.col("author") < "made-up-200")
    return sociolect.Profiler().fit(POSTS.filter(few))


def case(model, posts=NOTE, **options):
    (answer,) = sociolect.explain(model, [posts], targets="variety", **options).answers
    return answer


def predicted_ratio(model, posts, name):
    return model.predict([posts], evidence=True)[f"variety.{name}.log10_lr"].item()


def test_a_ratio_is_of_likelihoods_and_a_set_is_their_mean(model):
    row, target = model.predict([NOTE]).row(0, named=True), model.models["en"].targets["variety"]
    likely = {
        c: row[f"variety.{c}"] / p
        for c, p in zip(target.classes, target.calibration.prior, strict=True)
    }
    pair = case(model, hypothesis=" North", against="islands").evidence
    assert (pair.hypothesis, pair.against) == ("north", ["islands"])
    assert 10**pair.strength.log10_lr == pytest.approx(likely["north"] / likely["islands"])
    turned = case(model, hypothesis="islands", against=["north"]).evidence
    assert (
        turned.strength.log10_lr,
        turned.strength.low,
        turned.strength.cautious,
    ) == pytest.approx((-pair.strength.log10_lr, -pair.strength.high, -pair.strength.cautious))
    assert turned.validation.bounds == pytest.approx(-np.flip(pair.validation.bounds))
    assert turned.validation.misleading == pair.validation.misleading[::-1]
    for options in (
        {},
        {"hypothesis": "north"},
        {"hypothesis": "north", "against": [MARKUP, "islands"]},
    ):
        found = case(model, **options).evidence.strength.log10_lr
        assert found == pytest.approx(predicted_ratio(model, NOTE, "north"))


def test_the_passages_add_up_to_the_ratio_of_the_named_hypotheses(model):
    answer = case(model, hypothesis="islands", top=9)
    parts = [*(one.amount for one in answer.passages), *answer.remainder.values()]
    assert sum(parts) == pytest.approx(answer.evidence.strength.log10_lr, abs=1e-4)
    assert "lorry" in answer.passages[-1].text and answer.passages[-1].amount < 0


def test_a_verdict_that_rests_on_one_word_says_so(model):
    found = sociolect.explain(model, [NOTE], hypothesis="north")
    evidence = found.answers[0].evidence
    strength, word = evidence.strength, evidence.without_word
    assert 0.3 < strength.cautious <= strength.low < strength.log10_lr <= strength.high
    assert strength.cautious <= evidence.validation.bounds[1]
    assert (
        evidence.validation.shortest
        <= found.characters / 2
        < found.characters
        <= evidence.validation.longest
    )
    assert (word.text, word.occurrences, word.strength.verbal) == ("lorry", 3, None)
    shown = " ".join(repr(found).split())
    assert "This verdict rests on one word. Without “lorry” (all 3 uses): cannot tell" in shown
    assert "probability" not in shown and "ENFSI" in shown
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize("method", NAMES)
def test_each_omission_is_the_weakest_of_all_that_predict_gives(method):
    model = sociolect.load(STORED / "format-1" / f"{method}.sociolect")
    evidence = case(model).evidence
    words = set(re.findall(r"\w+", " ".join(NOTE)))
    variants = {w: [re.sub(rf" {w}\b|^{w} ", "", post) for post in NOTE] for w in words}
    passages = {post: [other for other in NOTE if other != post] for post in NOTE}
    for found, texts in (evidence.without_word, variants), (evidence.without_passage, passages):
        table = model.predict(list(texts.values()), evidence=True)
        ratios = dict(zip(texts, table[f"variety.{evidence.hypothesis}.log10_lr"], strict=True))
        assert found.tried == found.total == len(texts)
        assert found.strength.log10_lr == pytest.approx(ratios[found.text], abs=1e-4)
        assert found.strength.log10_lr == pytest.approx(min(ratios.values()), abs=1e-4)
    assert (evidence.strength.doubt, evidence.strength.low) == ("no validation", None)


@pytest.mark.parametrize("method", ["stack", "ensemble"])
def test_the_deciding_word_of_a_long_text_is_found(method, monkeypatch):
    monkeypatch.setattr("sociolect.analysis.explanation.omission._MOST_CHARACTERS_SCORED", 9000)
    posts = [re.sub(r", \w+", "", post) for post in made_up_posts(2, seed=1)["text"]]
    posts[::3] = [f"{post} biscuits" for post in posts[::3]]
    model = sociolect.load(STORED / "format-1" / f"{method}.sociolect")
    word = case(model, posts, hypothesis="north").evidence.without_word
    assert word.text == "biscuits" and word.tried < word.total / 3


def test_a_masked_model_points_at_the_original_text():
    model = sociolect.Profiler(mask_topics=True).fit(made_up_posts(90, seed=0), targets="variety")
    posts = ["Back to Ballyhaunis www.rte.ie/news 東京都 today, lorry!", "In Dublin again, cheers."]
    answer = case(model, posts)
    hidden = {one.text[start:end] for one in answer.passages for start, end in one.masked}
    assert hidden == {"Ballyhaunis", "www.rte.ie/news", "東", "京", "都", "Dublin"}
    for one in answer.passages:
        word = max(one.words, key=lambda word: word.amount)
        assert one.text[word.start : word.end] in ("lorry", "cheers")
    parts = [*(one.amount for one in answer.passages), *answer.remainder.values()]
    assert sum(parts) == pytest.approx(answer.total, abs=1e-4)
    assert abs(answer.remainder["other_text"]) < 0.05


@pytest.mark.parametrize(
    ("posts", "options", "doubt"),
    [
        (["Back to the orchard today.", "Never tried a windmill in the rain."], {}, "near 1"),
        (["lorry"], {}, "too short"),
        (["Это совсем другой язык и другой текст. " * 30], {}, "unfamiliar"),
        (NOTE, {"hypothesis": "islands", "against": MARKUP}, "near 1"),
    ],
)
def test_cannot_tell(model, posts, options, doubt):
    found = sociolect.explain(model, [posts], targets="variety", **options)
    strength = found.answers[0].evidence.strength
    assert (strength.verbal, strength.doubt) == (None, doubt)
    assert "cannot tell" in repr(found)
    assert ("fits north better than either" in repr(found)) == bool(options)


def test_noise_and_a_rare_class_get_no_verdict():
    number = pl.col("author").str.slice(-3).cast(int)
    coin = number.is_in(np.random.default_rng(0).permutation(91)[:45].tolist()).cast(int)
    posts = made_up_posts(90, seed=0).with_columns(coin=coin)
    posts = posts.filter((pl.col("variety") != "north") | (number < 16))
    model = sociolect.Profiler().fit(posts, targets=["variety", "coin:class"])
    assert case(model, hypothesis="north").evidence.strength.doubt == "too few"
    (answer,) = sociolect.explain(model, [NOTE], hypothesis=1, against=0).answers
    assert (answer.target, answer.evidence.strength.doubt) == ("coin", "uninformative")


def test_the_page_leads_with_the_ratio_and_names_stay_text(model, tmp_path):
    path = tmp_path / "case.html"
    found = sociolect.explain(model, [NOTE], hypothesis=MARKUP, against="north", report=path)
    evidence, page = found.answers[0].evidence, LexborHTMLParser(path.read_text(encoding="utf-8"))
    ratio, _, verdict = (one.text() for one in page.css(".verdict b"))
    assert 1 / float(ratio.removeprefix("1/")) == pytest.approx(
        10**evidence.strength.log10_lr, 0.05
    )
    assert verdict == f"{evidence.strength.verbal} support for north"
    assert page.css_first(".hypotheses bdi").text() == MARKUP and not page.css("bdi b, .chances")
    table = page.css_first(".validation table").text()
    for rate in *evidence.validation.misleading, evidence.as_misleading:
        assert f"{rate.count} of {rate.texts}" in table
    assert f"{evidence.validation.cllr_min:.2f}" in table
    assert page.css("svg[aria-label='Tippett plot']") and len(page.css(".ratio circle")) == 3


def test_a_model_of_format_1_says_what_it_lacks(tmp_path):
    path = tmp_path / "case.html"
    found = sociolect.explain(STORED / "format-1/stack.sociolect", [NOTE], report=path)
    for shown in repr(found), path.read_text(encoding="utf-8"):
        assert "lacks the held-out figures" in " ".join(shown.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hypothesis": "nort"}, r"no class 'nort'. Did you mean 'north'\? .* male \(gender\)"),
        ({"hypothesis": "north", "against": "male"}, r"no class 'male'.* south \(variety\)"),
        ({"hypothesis": "north", "against": "islands,south"}, "one class at a time"),
        ({"hypothesis": "north", "against": ["islands", "NORTH"]}, "'north' is on both sides"),
        ({"against": "north"}, "Name the first with hypothesis="),
        ({"hypothesis": "north", "targets": "open"}, "only numbers"),
        ({"hypothesis": "north", "corpus": None}, "no corpus for hypothesis="),
    ],
)
def test_mistaken_hypotheses_are_explained(options, message):
    with pytest.raises(sociolect.SociolectError, match=message):
        sociolect.explain(STORED / "format-1/stack.sociolect", **{"corpus": [NOTE]} | options)


def test_a_class_of_two_targets_needs_the_target():
    posts = made_up_posts(24, seed=0).with_columns(partner="gender")
    model = sociolect.Profiler().fit(posts, targets=["gender", "partner"])
    with pytest.raises(sociolect.SociolectError, match=r"class of gender, partner.* targets="):
        sociolect.explain(model, [NOTE], hypothesis="male")
