import random
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import sociolect
from sociolect import SociolectError
from sociolect.methods import NAMES
from sociolect.profiler.storage.container import VERSION, read_state, write_state

STORED = Path(__file__).parent.parent / "models"
MODEL = STORED / "format-1" / "stack.sociolect"


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.sociolect")), ids=lambda path: path.stem)
def test_stored_models_still_give_their_answers(path):
    answers = sociolect.load(path).predict(path.parent / "made-up-posts.csv", evidence=True)
    expected = pl.read_csv(path.with_suffix(".csv"), schema=answers.schema)
    # The CNN computes in bfloat16 on some processors.
    assert_frame_equal(answers, expected, abs_tol=0.02 if path.stem == "cnn" else 1e-4)


def test_every_method_has_a_stored_model_of_this_format():
    assert {path.stem for path in STORED.glob(f"format-{VERSION}/*.sociolect")} == set(NAMES)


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


@pytest.mark.parametrize("method", NAMES)
def test_parts_that_do_not_fit_together_are_refused_or_harmless(method, tmp_path):
    def places(node):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                yield from places(value)
            elif getattr(value, "ndim", 0):
                yield node, key

    with read_state(MODEL.with_stem(method)) as state:
        pass
    refused = 0
    for node, key in list(places(state)):
        whole, node[key] = node[key], node[key][:-1]
        write_state(state, tmp_path / "model")
        node[key] = whole
        try:
            model = sociolect.load(tmp_path / "model")
        except SociolectError:
            refused += 1
        else:
            assert model.predict(MODEL.parent / "made-up-posts.csv").height
    assert refused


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
