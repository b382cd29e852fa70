import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import sociolect
from sociolect import SociolectError
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES
from sociolect.methods.source import Source
from sociolect.methods.stack import method as stack
from sociolect.methods.stack.ngram_member import NgramMember
from sociolect.methods.stack.problems import Regression
from sociolect.profiler.storage import container
from sociolect.profiler.storage.container import read_state, write_state
from sociolect.profiler.storage.schema import VERSION
from sociolect.text.ngrams.counting import Analyzer

STORED = Path(__file__).parent.parent / "models"
MODELS = sorted(STORED.glob("*/*.sociolect"))
NAMED = [f"{path.parent.name}-{path.stem}" for path in MODELS]
MODEL = STORED / "format-1" / "stack.sociolect"


@pytest.mark.parametrize("path", MODELS, ids=NAMED)
def test_stored_models_still_give_their_answers(path):
    answers = sociolect.load(path).predict(path.parent / "made-up-posts.csv", evidence=True)
    expected = pl.read_csv(path.with_suffix(".csv"), schema=answers.schema)
    # The CNN computes in bfloat16 on some processors.
    assert_frame_equal(answers, expected, abs_tol=0.02 if path.stem == "cnn" else 1e-4)


def test_every_method_has_a_stored_model_of_this_format():
    assert {path.stem for path in STORED.glob(f"format-{VERSION}/*.sociolect")} == set(NAMES)


@pytest.mark.parametrize(
    ("name", "new", "options"),
    [("languages/ngram", "posts", {"lang": "nl"}), ("rates/liwc", "rates", {"rates": True})],
)
def test_stored_models_of_languages_and_of_rates_still_give_their_answers(name, new, options):
    model = sociolect.load(STORED / f"format-2/{name}.sociolect")
    answers = model.predict(STORED / f"format-2/made-up-{new}.csv", evidence=True, **options)
    expected = pl.read_csv(STORED / f"format-2/{name}.csv", schema=answers.schema)
    assert_frame_equal(answers, expected, abs_tol=1e-4)


def test_every_optional_part_and_kind_of_source_is_in_a_stored_model_of_this_format():
    states = [
        read_state(one, VERSION)[0] for one in STORED.glob(f"format-{VERSION}/**/*.sociolect")
    ]
    languages = [language for state in states for language in state["languages"]]
    targets = [target for language in languages for target in language["targets"].values()]
    for records in states, languages, targets:
        assert {key for key in records[0] if not any(one[key] for one in records)} <= {"edition"}
    kinds = {source["kind"] for language in languages for source in language["method"]["sources"]}
    assert kinds == {source.kind for source in Source.__subclasses__()}


def test_a_newer_format_is_refused(tmp_path):
    with safe_open(MODEL, "numpy") as file:
        rest = file.metadata()["sociolect"].partition(" ")[2]
    save_file(load_file(MODEL), tmp_path / "newer", {"sociolect": f"{VERSION + 1} {rest}"})
    with pytest.raises(SociolectError, match="Upgrade sociolect"):
        sociolect.load(tmp_path / "newer")


def test_any_damage_is_refused(tmp_path):
    whole, chance = MODEL.read_bytes(), random.Random(0)
    damaged = [b"", b"author,text\n", b"\xff" * 64, whole + b"x"]
    for _ in range(150):
        place = chance.randrange(len(whole))
        damaged += [whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]]
    for content in damaged:
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(SociolectError, match=r"damaged|newer"):
            sociolect.load(tmp_path / "model")


@pytest.mark.parametrize("path", MODELS, ids=NAMED)
def test_a_model_with_any_array_cut_short_is_refused_or_gives_the_right_answers(path, tmp_path):
    def places(node):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                yield from places(value)
            elif getattr(value, "ndim", 0):
                yield node, key

    posts = sociolect.read_corpus(path.parent / "made-up-posts.csv")
    right = sociolect.load(path).predict(posts, evidence=True)
    (state, version), refused = read_state(path, VERSION), 0
    for node, key in list(places(state)):
        whole, node[key] = node[key], node[key][:-1]
        write_state(state, version, tmp_path / "model")
        node[key] = whole
        try:
            model = sociolect.load(tmp_path / "model")
        except SociolectError as error:
            assert "damaged" in str(error)
            refused += 1
        else:
            assert_frame_equal(model.predict(posts, evidence=True), right)
    assert refused


def test_bytes_are_compressed_but_never_unpack_far_beyond_the_file(tmp_path, monkeypatch):
    bits = np.random.default_rng(0).integers(2, size=(1000, 100), dtype=np.int8)
    write_state({"bits": bits, "zeros": 0 * bits}, VERSION, tmp_path / "model")
    state, _ = read_state(tmp_path / "model", VERSION)
    assert np.array_equal(state["bits"], bits) and np.array_equal(state["zeros"], 0 * bits)
    assert bits.size < (tmp_path / "model").stat().st_size < 1.3 * bits.size
    with monkeypatch.context() as patch:
        patch.setattr(container, "_MOST_EXPANSION", bits.size)
        write_state({"zeros": 0 * bits}, VERSION, tmp_path / "model")
    with pytest.raises(SociolectError, match="damaged"):
        read_state(tmp_path / "model", VERSION)


def test_deep_nesting_is_refused(tmp_path):
    import zlib

    description = "[" * 1_000_000
    header = f"{VERSION} {zlib.crc32(description.encode()):08x} {description}"
    save_file({}, tmp_path / "model", {"sociolect": header})
    with pytest.raises(SociolectError, match="damaged"):
        sociolect.load(tmp_path / "model")


def test_saving_again_gives_the_same_bytes(tmp_path):
    sociolect.load(MODEL).save(tmp_path / "first")
    sociolect.load(tmp_path / "first").save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize("path", MODELS, ids=NAMED)
def test_a_migrated_model_is_whole(path, tmp_path):
    model = sociolect.load(path)
    model.save(tmp_path / "again")
    again, posts = sociolect.load(tmp_path / "again"), path.parent / "made-up-posts.csv"
    assert read_state(tmp_path / "again", VERSION)[1] == VERSION
    assert_frame_equal(again.predict(posts), model.predict(posts), check_exact=True)
    assert again.scores.height
    assert sociolect.explain(again).targets[0].features["female"]


def test_a_stored_stack_keeps_its_members_when_the_default_ones_change(monkeypatch, tmp_path):
    posts, expected = MODEL.parent / "made-up-posts.csv", pl.read_csv(MODEL.with_suffix(".csv"))
    sociolect.load(MODEL).save(tmp_path / "model")
    other = NgramMember("words", Analyzer("char", 2, 2), [Regression(1, 0, 0.1)], rarest=10)
    monkeypatch.setattr(stack, "default_members", lambda: [other])
    for path in MODEL, tmp_path / "model":
        assert_frame_equal(
            sociolect.load(path).predict(posts, evidence=True), expected, abs_tol=1e-4
        )


def test_a_member_of_an_unknown_kind_asks_for_an_upgrade(tmp_path):
    state, version = read_state(STORED / "format-2" / "stack.sociolect", VERSION)
    state["languages"][0]["method"]["state"]["members"][0]["kind"] = "future"
    write_state(state, version, tmp_path / "model")
    with pytest.raises(SociolectError, match=r"'future'.*Upgrade"):
        sociolect.load(tmp_path / "model")


@pytest.mark.parametrize("failure", [RuntimeError, MemoryError, OSError])
def test_a_failure_of_the_machine_is_not_called_damage(failure, monkeypatch):
    def fail(*_):
        raise failure("no device")

    monkeypatch.setattr(stack.Stack, "score", fail)
    with pytest.raises(failure, match="no device"):
        sociolect.load(MODEL)


def test_save_writes_what_was_fitted(tmp_path):
    model = sociolect.load(MODEL)
    model.save(tmp_path / "before")
    model.method, model.settings, model.seed, model.group = "ngram", {"c": 3}, 9, "school"
    model.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_a_model_is_for_its_owner_alone_even_over_a_public_file(tmp_path):
    (tmp_path / "old").touch(0o644)
    for name in "new", "old":
        sociolect.load(MODEL).save(tmp_path / name)
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_a_saved_model_finds_the_same_texts_unfamiliar(tmp_path):
    posts = made_up_posts(40, seed=0)
    model = sociolect.Profiler().fit(posts, targets="gender")
    model.save(tmp_path / "model")
    texts = [posts["text"][:20].to_list(), "Сегодня в саду снова идёт дождь. " * 20]
    for one in model, sociolect.load(tmp_path / "model"):
        assert one.predict(texts)["unfamiliar"].to_list() == [False, True]
