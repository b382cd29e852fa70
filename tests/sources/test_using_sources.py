import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from made_up_authors import nonsense, posts
from polars.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import sociolect
from sociolect import Profiler, ProfilerClassifier, SociolectError
from sociolect.cli import main
from sociolect.corpus import DOCUMENT_BREAK, Target
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods.base import Training
from sociolect.methods.stack.source_member import SourceMember
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import sources_for, without_overlap
from sociolect.solvers import bayesian_ridge
from sociolect.sources.overlap import comparable_scores, signs_in_scores
from sociolect.sources.sketch import AuthorSketch

STORED = Path(__file__).parent.parent / "models"
# So many telling words that a few authors cannot show them all.
MARKERS = np.reshape(nonsense(np.random.default_rng(5), 400), (2, -1))


def study(count, seed):
    rng, rows = np.random.default_rng(seed), []
    for number in range(count):
        own = [
            rng.choice(MARKERS[number % 2 if rng.random() < 0.7 else 1 - number % 2])
            for _ in "x" * 14
        ]
        text = " ".join(rng.permutation([*own, *posts(rng, 1, words=25)[0].split()]))
        rows.append((f"{seed}-{number:04}", text, ["female", "male"][number % 2]))
    return pl.DataFrame(rows, ["author", "text", "gender"], orient="row")


KNOWN, FEW, NEW = study(900, 0), study(60, 1), study(300, 2)


def auc(model, positive="male", column="gender"):
    chances = model.estimate(sociolect.read_corpus(NEW)).targets[column].estimates
    return roc_auc_score(NEW["gender"] == "male", chances[:, model.targets[column].index(positive)])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    sociolect.train(KNOWN, folder / "known.sociolect", group="none")
    table = {"term": MARKERS.ravel(), "weight": np.repeat([1.0, -1.0], MARKERS.shape[1])}
    pl.DataFrame(table).write_csv(folder / "markers.csv")
    return folder


@pytest.fixture(scope="module")
def blended(files):
    return Profiler(use=[files / "known.sociolect"]).fit(FEW)


def test_a_model_or_a_lexicon_makes_few_labels_enough(files, blended):
    assert auc(blended) > auc(Profiler().fit(FEW)) + 0.1
    assert auc(blended) > auc(sociolect.load(files / "known.sociolect")) - 0.02
    assert auc(Profiler(use=files / "markers.csv").fit(FEW)) > 0.9  # Its sign is learned.
    assert blended.models[None].targets["gender"].sources["known.sociolect"] > 0.6
    assert "known.sociolect" in repr(blended)


@pytest.mark.parametrize("names", [("b", "a"), ("male", "female")])
def test_other_classes_are_mapped_even_if_their_names_mislead(files, names):
    renamed = FEW.select("author", "text", kind=pl.col("gender").replace(["female", "male"], names))
    model = Profiler(use=[files / "known.sociolect"]).fit(renamed, targets="kind")
    assert auc(model, names[1], "kind") > 0.75


def test_no_label_of_a_fold_reaches_its_held_out_scores(files):
    (source,) = sources_for(["stack"], files / "known.sociolect", "auto")
    member, rows = SourceMember(source), np.arange(60)
    features = {member.name: source.columns(FEW["text"].to_list())}

    def held_out(values):
        training = Training([Target("x", ("a", "b"), values)], [], rows, 0 * rows, rows % 5)
        return member.fit(features, rows, training, range(5), None)["x"]

    first, second = held_out(rows % 2 * 1.0), held_out((rows + (rows % 5 == 0)) % 2 * 1.0)
    assert np.array_equal(first[::5], second[::5])
    assert not np.allclose(first[1::5], second[1::5])


@pytest.mark.parametrize("shape", [(40, 6), (10, 30)])
def test_with_one_penalty_the_mapping_is_ridge_regression(shape, monkeypatch):
    monkeypatch.setattr(bayesian_ridge, "_SIGNAL_TO_NOISE", np.array([0.5]))
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=shape), rng.normal(size=(shape[0], 3))
    found = bayesian_ridge.BayesianRidge(rows - rows.mean(axis=0), [shape[1]]).weights(labels)
    assert found == pytest.approx(Ridge(2 * shape[1]).fit(rows, labels).coef_.T)


def test_noise_gets_next_to_no_weight(tmp_path):
    words = posts(np.random.default_rng(0), 1, words=2000)[0].split()
    table = {
        "term": sorted(set(words)),
        "weight": np.random.default_rng(0).normal(size=len(set(words))),
    }
    pl.DataFrame(table).write_csv(tmp_path / "noise.csv")
    model = Profiler(use=tmp_path / "noise.csv").fit(KNOWN[:400])
    assert model.models[None].targets["gender"].sources["noise.csv"] < 0.05
    assert auc(model) > auc(Profiler().fit(KNOWN[:400])) - 0.005


@pytest.mark.parametrize("shared", [200, 70])
def test_a_source_that_knows_the_authors_is_left_out(files, shared, caplog):
    corpus = pl.concat([KNOWN[:shared], NEW[shared:200]]).rename({"gender": "sex"})
    corpus = corpus.with_columns(author=pl.int_range(200), sex=pl.col("sex").str.head(1))
    model = Profiler(use=files / "known.sociolect").fit(corpus, targets="sex")
    assert "known.sociolect is left out" in caplog.text
    assert_frame_equal(model.scores, Profiler().fit(corpus, targets="sex").scores)


def test_a_handful_of_authors_is_noticed_if_the_source_knows_them_all(files):
    (source,) = sources_for(["stack"], files / "known.sociolect", "auto")
    assert "100%" in source.sign_of_overlap(sociolect.read_corpus(KNOWN[:6]))
    assert source.sign_of_overlap(sociolect.read_corpus(NEW[:6])) is None


def test_a_tenth_of_shared_authors_is_noticed(files, caplog):
    Profiler(use=files / "known.sociolect").fit(pl.concat([KNOWN[:30], NEW[30:]]))
    assert re.search(r"left out.*seen the texts of about (9|1\d)% of them", caplog.text)


@pytest.mark.parametrize("shared", [200, 70])
def test_edited_texts_of_known_authors_show_in_the_scores(files, shared):
    (source,) = sources_for(["stack"], files / "known.sociolect", "auto")
    edited = pl.concat([KNOWN[:shared], NEW[shared:200]]).with_columns(pl.col("text") + " .")
    assert "strangers" in source.sign_of_overlap(sociolect.read_corpus(edited))


def test_a_sketch_singles_nobody_out_and_ignores_order_prompts_and_short_answers():
    documents = [[f"{n:040}", f"{n:040}"[::-1], "ok"] for n in range(1, 4001)]
    known, strangers = (
        [DOCUMENT_BREAK.join(own) for own in part] for part in (documents[:2000], documents[2000:])
    )
    common = [f"{'Tell us of your day. ' * 3}{DOCUMENT_BREAK}{n}" for n in range(200)]
    common += [f"answer {n}" for n in range(200)]
    sketch = AuthorSketch.of(known + common)
    assert np.unpackbits(sketch.bits).mean() == pytest.approx(1 / 16, rel=0.05)
    assert not any(map(sketch.sign_of_overlap, [strangers, common, known[:1], []]))
    assert "100%" in sketch.sign_of_overlap(DOCUMENT_BREAK.join(o[::-1]) for o in documents[:20])


def test_a_source_that_is_no_surer_of_its_authors_but_more_often_right_is_noticed(files):
    (model,) = sociolect.load(files / "known.sociolect").models.values()
    scores, sizes = comparable_scores(model, NEW["text"].to_list())
    truth = sociolect.read_corpus(NEW).targets["gender"]
    own = model.targets["gender"].calibration.blend.apply(scores["gender"], sizes).argmax(axis=1)
    assert not list(signs_in_scores(model, scores, sizes, [truth]))
    (sign,) = signs_in_scores(model, scores, sizes, [Target("sex", ("a", "b"), 1.0 - own)])
    assert "AUC for sex" in sign


def test_a_source_that_is_sure_of_everyone_is_not_taken_to_know_them(tmp_path):
    def easy(seed):
        return study(150, seed).with_columns(text=pl.format("{} {} {}", "gender", "text", "gender"))

    source = sociolect.train(easy(5), tmp_path / "easy", group="none")
    assert source.scores.filter(measure="accuracy")["value"][0] == 1
    assert Profiler(use=tmp_path / "easy").fit(easy(6)).fitted.context.sources


def test_authors_without_labels_or_of_other_genres_do_not_hide_an_overlap(files):
    known, strangers = KNOWN[:40].with_columns(genre=pl.lit("a")), study(700, 4)
    for other in {"genre": pl.lit("b")}, {"genre": pl.lit("a"), "gender": pl.lit(None, pl.String)}:
        corpus = sociolect.read_corpus(pl.concat([known, strangers.with_columns(**other)]))
        recipe = Recipe.of(
            "stack", None, 0, "auto", sources_for(["stack"], files / "known.sociolect", "auto")
        )
        assert not without_overlap(recipe, corpus)[0].sources


def test_evaluate_uses_a_source_unless_it_knows_the_training_or_the_test_authors(files):
    def run(corpus, **options):
        result = sociolect.evaluate(corpus, use=files / "known.sociolect", **options)
        return result.table().filter(measure="AUC")["value"][0], "left out" in str(result.notes)

    assert run(NEW[:120], folds=3) == (pytest.approx(0.9, abs=0.07), False)
    for corpus, options in (KNOWN[:120], {"folds": 3}), (FEW, {"test": KNOWN[:120]}):
        alone = sociolect.evaluate(corpus, **options).table().filter(measure="AUC")["value"][0]
        assert run(corpus, **options) == (alone, True)


def test_a_source_is_copied_in_and_may_have_sources(files, blended, tmp_path, caplog):
    blended.save(tmp_path / "inner.sociolect")
    outer = sociolect.train(study(60, 3), tmp_path / "outer", use=tmp_path / "inner.sociolect")
    assert auc(outer) > 0.75
    Profiler(use=tmp_path / "outer").fit(KNOWN[:100])
    assert "outer is left out" in caplog.text
    (tmp_path / "inner.sociolect").unlink()
    for copy in sociolect.load(tmp_path / "outer"), pickle.loads(pickle.dumps(outer)):
        assert_frame_equal(copy.predict(NEW[:20]), outer.predict(NEW[:20]))
    stored = (tmp_path / "outer").read_bytes() + pickle.dumps(outer)
    for author, text, _ in pl.concat([KNOWN[:30], FEW, study(60, 3)]).rows():
        assert text[:30].encode() not in stored
        assert author.encode() not in stored


@pytest.mark.parametrize("method", sociolect.methods.NAMES)
def test_a_model_of_any_method_format_or_language_is_a_source(method, tmp_path):
    source, new = STORED / "format-1" / f"{method}.sociolect", made_up_posts(6, seed=9)
    corpus = made_up_posts(20, seed=7).with_columns(lang=pl.lit("nl"))
    model = sociolect.train(corpus, tmp_path / "model", use=source, targets=["variety"])
    assert list(model.models["nl"].targets["variety"].sources) == [source.name]
    pickle.dumps(model.fitted.context.sources)  # They go to the workers of a cluster.
    new = new.with_columns(lang=pl.lit("nl"))
    assert_frame_equal(sociolect.load(tmp_path / "model").predict(new), model.predict(new))


def test_a_search_of_settings_is_not_swayed_by_a_source(files):
    use, grid = files / "markers.csv", {"penalty": [0.5, 50]}
    searches = [
        Profiler(settings=grid, use=one).fit(FEW).models[None].search for one in (None, use)
    ]
    assert searches[0] == searches[1]


def test_an_explanation_adds_up_with_the_sources_part(blended):
    result = sociolect.explain(blended, NEW[:1])
    (answer,) = result.answers
    own = sum(passage.amount for passage in answer.passages) + sum(answer.remainder.values())
    assert abs(answer.sources["known.sociolect"]) > 0.01
    assert own + answer.sources["known.sociolect"] == pytest.approx(answer.total, abs=1e-5)
    assert "known.sociolect" in repr(result)
    assert "known.sociolect" in repr(sociolect.explain(blended))


def test_the_estimator_and_the_command_take_sources(files, blended, tmp_path):
    estimator = clone(ProfilerClassifier(use=[files / "known.sociolect"]))
    chances = estimator.fit(FEW["text"], FEW["gender"]).predict_proba(NEW["text"])
    assert roc_auc_score(NEW["gender"], chances[:, 1]) == pytest.approx(auc(blended), abs=0.01)
    FEW.write_csv(tmp_path / "few.csv")
    flags = ["--use", str(files / "known.sociolect"), "-o", str(tmp_path / "model")]
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(tmp_path / "few.csv"), *flags])
    assert_frame_equal(sociolect.load(tmp_path / "model").predict(NEW), blended.predict(NEW))


def test_mistakes_are_named(files, tmp_path):
    FEW.write_csv(tmp_path / "few.csv")
    for profiler, message in [
        (Profiler("ngram", use="hf:never/fetched"), "use= does not apply to the method ngram"),
        (Profiler(use="roberta-base"), "no source 'roberta-base'.*hf:NAME"),
        (Profiler(use=tmp_path / "few.csv"), "no header with term and weight"),
        (Profiler(use=[Profiler()]), "cannot take a Profiler"),
        (Profiler(use=files / "known.sociolect", device="cuda"), "does not apply"),
    ]:
        with pytest.raises(SociolectError, match=message):
            profiler.fit(FEW)
    with pytest.raises(SociolectError, match="also an input"):
        sociolect.train(FEW, files / "known.sociolect", use=[files / "known.sociolect"])


def test_without_an_encoder_its_libraries_stay_out(files):
    script = f"""
import sys, sociolect
from sociolect.corpus.made_up import made_up_posts
sociolect.train(made_up_posts(12, 0), use={[str(one) for one in files.iterdir()]})
assert not {{"torch", "transformers", "huggingface_hub", "sklearn"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
