"""Explanations of models and authors, held against the model's own predictions."""

import json
import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import sociolect
from sociolect.analysis.explanation.features import strongest
from sociolect.analysis.segmentation import cut_passages
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES
from sociolect.methods.base import Authors

QUICK = {"cnn": {"filters": 24, "dimensions": 16, "length": 20, "learning_rate": 0.02, "epochs": 6}}
POSTS = made_up_posts(120, seed=0)
UNSEEN = made_up_posts(12, seed=1, prefix="new").select("author", "text")
ALLOWED = (pl.col("gender") != "female") | (pl.col("variety") != "north")
NORTH = {"colour", "flat", "queue", "biscuits", "lorry", "cheers"}


@pytest.fixture(scope="module")
def models():
    return {name: sociolect.Profiler(name, QUICK.get(name)).fit(POSTS) for name in NAMES}


@pytest.fixture(scope="module")
def larger():
    """A model of authors among whom no woman is from the north."""
    return sociolect.Profiler().fit(made_up_posts(480, seed=0).filter(ALLOWED))


def one_author(*texts):
    return pl.DataFrame({"author": "someone", "text": texts})


def totals(predictions, answer):
    if answer.runner_up is None:
        return predictions[answer.target].to_numpy()
    first, second = (predictions[f"{answer.target}.{c}"] for c in (answer.answer, answer.runner_up))
    return np.log10((first / second).to_numpy())


def losses_without(model, posts, answer, removed_sets):
    """What `predict` loses of the answer's total without each set of posts."""
    rows = [
        (f"{number:03}", post)
        for number, removed in enumerate(removed_sets)
        for post in posts
        if post not in removed
    ]
    predictions = model.predict(pl.DataFrame(rows, ["author", "text"], orient="row"))
    return answer.total - totals(predictions, answer)


@pytest.mark.parametrize("method", NAMES)
def test_the_answers_are_the_predictions_and_exact_splits_add_up(models, method):
    model = models[method]
    predictions = model.predict(UNSEEN, evidence=True).filter(author="new-002")
    found = sociolect.explain(model, UNSEEN, "new-002", top=3)
    text = sociolect.read_corpus(UNSEEN).texts()[1]
    assert found.unfamiliar == predictions["unfamiliar"].item()
    assert [answer.target for answer in found.answers] == ["gender", "variety", "open"]
    for answer in found.answers:
        row, name = predictions.row(0, named=True), answer.target
        assert answer.answer == pytest.approx(row[name], abs=1e-5)
        assert answer.total == pytest.approx(totals(predictions, answer)[0], abs=1e-5)
        assert answer.log10_lr == pytest.approx(row.get(f"{name}.{row[name]}.log10_lr"), abs=1e-5)
        if len(answer.probabilities) == 2:
            assert answer.log10_lr_against == pytest.approx({answer.runner_up: answer.log10_lr})
        assert answer.high == pytest.approx(row.get(f"{name}.high"), abs=1e-5)
        assert all(text.startswith(one.text, one.start) for one in answer.passages)
        assert answer.remainder or method not in ("stack", "ngram")
        if answer.remainder is not None:
            parts = [*(one.amount for one in answer.passages), *answer.remainder.values()]
            assert sum(parts) == pytest.approx(answer.total, abs=1e-4)
            for one in answer.passages:
                assert sum(word.amount for word in one.words) == pytest.approx(one.amount)
    json.dumps(found.to_dict(), allow_nan=False)


def test_the_split_adds_up_for_ordered_classes():
    banded = POSTS.select("author", "text", band=pl.col("variety").rank("dense").cast(pl.String))
    model = sociolect.Profiler().fit(banded, targets="band:class")
    assert model.models[None].method.ordered == ["band"]
    (answer,) = sociolect.explain(model, UNSEEN, "new-002").answers
    parts = [*(one.amount for one in answer.passages), *answer.remainder.values()]
    assert sum(parts) == pytest.approx(answer.total, abs=1e-4)


@pytest.mark.parametrize("method", ["stack", "ngram"])
def test_the_remainder_hides_nothing(models, method):
    found = sociolect.explain(models[method], UNSEEN, "new-002", top=1000)
    model = models[method].models["en"]
    reading = model.score(sociolect.read_corpus(UNSEEN.filter(author="new-002")))
    for answer in found.answers:
        # With every passage listed, only blanks and breaks are left.
        moved = sum(abs(one.amount) for one in answer.passages)
        assert abs(answer.remainder["other_text"]) < 0.05 * moved
        fitted = model.targets[answer.target]
        if fitted.is_numeric:
            assert answer.remainder["calibration"] == pytest.approx(0, abs=1e-4)
            continue
        (blended,) = fitted.calibration.blend.apply(reading.scores[answer.target], reading.sizes)
        logits = dict(zip(fitted.classes, blended + np.log(fitted.calibration.prior), strict=True))
        odds = (logits[answer.answer] - logits[answer.runner_up]) / np.log(10)
        assert answer.total - answer.remainder["calibration"] == pytest.approx(odds, abs=1e-3)


@pytest.mark.parametrize("method", NAMES)
def test_removing_the_top_passages_moves_the_answer_more_than_random_ones(models, method):
    model, chance, losses = models[method], random.Random(0), {}
    for (author,), own in UNSEEN.group_by("author", maintain_order=True):
        posts = own["text"].to_list()
        for answer in sociolect.explain(model, own, author, top=3).answers:
            if top := [one.text for one in answer.passages if one.amount > 0]:
                sets = [top, *(chance.sample(posts, len(top)) for _ in range(5))]
                lost = losses_without(model, posts, answer, sets)
                losses.setdefault(answer.target, []).append((lost[0], lost[1:].mean()))
    for target in model.targets:
        pairs = losses[target]
        assert len(pairs) >= 9, target
        top, other = np.mean(pairs, axis=0)
        assert top > max(0, other), target


@pytest.mark.parametrize("joiner", [DOCUMENT_BREAK, " "])
def test_an_amount_by_removal_is_what_the_score_loses(models, joiner):
    fitted = models["ensemble"].models["en"]
    posts = [f"Another day with the marsh after work, {word}." for word in sorted(NORTH)]
    author = one_author(*joiner.join(posts).split(DOCUMENT_BREAK))
    (answer,) = sociolect.explain(models["ensemble"], author, targets="variety", top=6).answers
    assert (answer.basis, len(answer.passages)) == ("removal", 6)
    target = fitted.targets["variety"]
    texts = [joiner.join(p for p in posts if p != one.text) for one in answer.passages]
    texts.append(joiner.join(posts))
    scores = fitted.method.score(fitted.method.extract(Authors(texts)))["variety"]
    logits = target.calibration.blend.apply(scores, np.full(7, len(texts[-1]))) / np.log(10)
    first, second = (logits[:, target.classes.index(c)] for c in (answer.answer, answer.runner_up))
    odds = first - second
    assert [one.amount for one in answer.passages] == pytest.approx(odds[-1] - odds[:-1], rel=0.01)


def test_the_telling_word_gets_the_amount(models):
    posts = [f"Back to the marsh today, {word}." for word in sorted(NORTH)]
    (answer,) = sociolect.explain(models["stack"], one_author(*posts), targets="variety").answers
    assert answer.answer == "north"
    for passage in answer.passages:
        word = max(passage.words, key=lambda word: word.amount)
        assert passage.text[word.start : word.end] in NORTH


@pytest.mark.parametrize("method", NAMES)
def test_a_saved_model_lists_readable_features(models, method, tmp_path):
    models[method].save(tmp_path / "model")
    found = sociolect.explain(sociolect.load(tmp_path / "model"))
    assert json.dumps(found.to_dict()) == json.dumps(sociolect.explain(models[method]).to_dict())
    lists = {one.target: one.features for one in found.targets}
    assert list(lists["open"]) == ["higher", "lower"]
    names = [feature.name for feature in lists["variety"]["north"]]
    assert 0 < len(set(names)) == len(names) <= 12
    if method != "liwc":
        assert NORTH & set(" ".join(names[:6]).split())
        higher = " ".join(feature.name for feature in lists["open"]["higher"]).lower()
        assert {"wonder", "never", "tried", "discovered", "stop", "reading"} & set(higher.split())


def test_repeats_of_a_listed_word_are_dropped():
    names = ["‹kaya›", "kayak", "Kayak", "‹y ka›", "‹yak!›", "kayak .", "‹ssim›", "‹simo›", ":)"]
    names += ["‹ :)¶›", "my kayak", "‹ yak›", "against"]
    amounts = np.arange(len(names), 0, -1) - 1.5
    listed = strongest(names, amounts, top=10)
    assert [one.name for one in listed] == ["kayak", "‹ssim›", ":)", "my kayak", "‹ yak›"]
    assert listed[0].strength == 1
    assert [one.name for one in strongest(names, amounts, top=2)] == ["kayak", "‹ssim›"]


def test_passages_hold_all_the_text_once():
    chance = random.Random(0)
    bits = ["word", " ", " ", ". ", "\n", "؟ ", "。", "😊", DOCUMENT_BREAK, "x" * 500, "a b " * 150]
    for _ in range(200):
        text = "".join(chance.choices(bits, k=chance.randrange(30)))
        passages = [text[start:end] for start, end in cut_passages(text)]
        assert "".join("".join(passages).split()) == "".join(text.split())
        assert all(0 < len(one) < 420 and one == one.strip() for one in passages)
        assert not any(DOCUMENT_BREAK in one for one in passages)


@pytest.mark.parametrize("as_one_document", [False, True])
def test_a_long_text_is_rescored_within_a_budget(models, monkeypatch, as_one_document):
    model, posts = models["liwc"], made_up_posts(500, seed=2)["text"].to_list()
    method, sizes = model.models["en"].method, []
    extract = method.extract

    def counting(authors):
        sizes.append(sum(map(len, authors.texts)))
        return extract(authors)

    monkeypatch.setattr(method, "extract", counting)
    found = sociolect.explain(model, one_author(*([" ".join(posts)] if as_one_document else posts)))
    assert found.characters > 400_000
    assert sum(sizes) < 14_000_000
    assert "were tried by removal" in " ".join(found.notes)
    assert all(0 < len(one.text) < 420 for answer in found.answers for one in answer.passages)
    assert len(found.answers[1].passages) == 10


@pytest.mark.parametrize("method", NAMES)
@pytest.mark.parametrize("text", ["!", "\u200b x", "Это совсем другой язык и другой текст. " * 30])
def test_odd_texts_are_explained(models, method, text):
    found = sociolect.explain(models[method], one_author(text))
    json.dumps(found.to_dict(), allow_nan=False)
    if len(text) > 100:
        assert found.unfamiliar
        assert found.answers[0].log10_lr is None
        assert not found.answers[0].log10_lr_against and not found.scores
        assert "cannot tell" in " ".join(found.notes)


def test_a_target_that_is_noise_is_flagged():
    coin = pl.col("author").str.slice(-3).cast(int).is_in(random.Random(0).sample(range(121), 60))
    corpus = sociolect.read_corpus(POSTS.with_columns(coin=coin), targets=["variety", "coin"])
    model = sociolect.Profiler().fit(corpus)
    found = sociolect.explain(model)
    assert {t.target: t.beats_baseline for t in found.targets} == {"variety": True, "coin": False}
    assert "coin" in " ".join(sociolect.explain(model, UNSEEN, "new-001").notes)


def test_ratios_against_each_class_make_up_the_one_against_all(larger):
    text = one_author(*UNSEEN.filter(author="new-002")["text"][:3])
    (answer,) = sociolect.explain(larger, text, targets="variety").answers
    against = answer.log10_lr_against
    assert [answer.answer, *against] == list(answer.probabilities)
    evidence = larger.predict(text, evidence=True)[f"variety.{answer.answer}.log10_lr"]
    # The other classes are taken as equally likely.
    mixed = -np.log10(np.mean([10**-ratio for ratio in against.values()]))
    assert mixed == pytest.approx(evidence.item(), abs=1e-5)


@pytest.mark.parametrize("posts", [1, 4, 25])
def test_the_stated_error_rates_are_what_texts_of_that_length_get(larger, posts):
    new = made_up_posts(1200, seed=7, prefix="new").filter(ALLOWED)
    corpus = sociolect.read_corpus(new.group_by("author").head(posts))
    usual = corpus.authors[np.argsort(corpus.sizes)[500]]
    found = sociolect.explain(larger, corpus, usual)
    stated = {(row["target"], row["measure"]): row for row in found.scores}
    assert {"accuracy", "Cllr", "RMSE", "interval coverage"} == {name for _, name in stated}
    said = larger.predict(corpus)
    errors = said["open"].to_numpy() - corpus.targets["open"].values
    right = said["variety"].to_numpy() == corpus.targets["variety"].labels()
    for key, values, power in (("variety", "accuracy"), right, 1), (("open", "RMSE"), errors, 2):
        row = stated[key]
        assert row["shortest"] <= found.characters <= row["longest"]
        alike = values[(row["shortest"] <= corpus.sizes) & (corpus.sizes <= row["longest"])]
        found_here, noise = np.mean(alike**power), 2 * np.std(alike**power) / len(alike) ** 0.5
        assert row["low"] ** power - noise < found_here < row["high"] ** power + noise


def test_a_target_that_needs_more_text_is_flagged_at_this_length(larger):
    short = sociolect.explain(larger, one_author(UNSEEN["text"][0]), targets="open")
    whole = sociolect.explain(larger, UNSEEN, "new-002", targets="open")
    assert (short.answers[0].beats_baseline, whole.answers[0].beats_baseline) == (False, True)


def test_a_length_that_was_not_measured_gets_no_figure():
    # This format kept no scores of excerpts.
    model = Path(__file__).parents[1] / "models/format-1/stack.sociolect"
    found = sociolect.explain(model, one_author("Back to my kayak today, lorry!"))
    assert (found.scores, found.unfamiliar) == ([], False)
    assert not any(answer.beats_baseline for answer in found.answers)
    assert "variety: not measured on texts as short as 30 characters" in " ".join(found.notes)
    long = sociolect.explain(model, one_author(*made_up_posts(9, seed=3)["text"]))
    assert long.scores[0]["longest"] < long.characters
    assert "next shorter" in long.notes[0]


def test_the_answer_is_that_of_predict_where_a_pair_of_classes_is_ruled_out(larger):
    new = made_up_posts(60, seed=3).filter(~ALLOWED)
    text = one_author(*new["text"][:25])
    found, predictions = sociolect.explain(larger, text), larger.predict(text, evidence=True)
    assert [one.answer for one in found.answers[:2]] == list(
        predictions["gender", "variety"].row(0)
    )
    (moved,) = [one for one in found.answers[:2] if one.answer != next(iter(one.probabilities))]
    assert moved.total == pytest.approx(totals(predictions, moved)[0]) and moved.total < 0
    ratio = predictions[f"{moved.target}.{moved.answer}.log10_lr"].item()
    assert moved.log10_lr == pytest.approx(ratio)
    assert f"The answer for {moved.target} is {moved.answer}, though" in found.notes[0]
    assert sociolect.explain(larger, text, targets=moved.target).answers[0].answer == moved.answer


def test_a_table_of_rates_has_no_passages():
    noise = np.random.default_rng(0).normal(size=(2, 40))
    table = pl.DataFrame({"author": range(40), "gender": ["female", "male"] * 20, "WC": 100})
    table = table.with_columns(posemo=noise[0] + [5, 9] * 20, negemo=noise[1] + 5)
    corpus = sociolect.read_corpus(table, rates=True)
    model = sociolect.Profiler("liwc").fit(corpus)
    found = sociolect.explain(model, corpus, 3)
    assert (found.answers[0].answer, found.answers[0].passages) == ("male", [])
    assert "no passages" in found.notes[-1]
    assert "Cllr" in repr(found) and "characters" not in repr(found) + repr(model.details())
    assert sociolect.explain(model).targets[0].features["male"][0].name == "posemo"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"corpus": UNSEEN}, "12 authors .* author="),
        ({"corpus": UNSEEN, "author": "new-02"}, "no author 'new-02'. Did you mean"),
        ({"author": "new-002"}, "no corpus"),
        ({"targets": ["age"]}, "no target age. Choose from: gender"),
        ({"top": 0}, "top= cannot be 0"),
        ({"corpus": one_author("Hola").with_columns(lang=pl.lit("es"))}, "writes in es"),
        ({"corpus": pl.concat([UNSEEN, one_author(" ")]), "author": "someone"}, "has no text"),
    ],
)
def test_mistakes_are_explained(models, arguments, message):
    with pytest.raises(sociolect.SociolectError, match=message):
        sociolect.explain(models["stack"], **arguments)
