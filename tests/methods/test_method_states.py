"""A method's state holds all that its answers depend on, and is checked when it is restored."""

from pathlib import Path

import numpy as np
import pytest

import sociolect
from sociolect.methods.base import Authors

STORED = Path(__file__).parent.parent / "models" / "format-1"


def stored(name):
    return sociolect.load(STORED / f"{name}.sociolect").models["en"].method


def slots(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from slots(value)
        elif isinstance(value, np.ndarray):
            yield node, key


@pytest.mark.parametrize("name", ["ngram", "soa-lsa", "liwc", "ensemble", "cnn"])
def test_any_array_cut_short_or_position_out_of_range_is_refused(name):
    method = stored(name)
    state = method.state()
    for node, key in slots(state):
        whole = node[key]
        out_of_range = [whole + 10**6, -1 - whole] if whole.dtype.kind == "i" else []
        for node[key] in [whole[:-1], *out_of_range]:
            with pytest.raises(ValueError):
                method.blank().restore(state)
        node[key] = whole


@pytest.mark.parametrize("name", ["ngram", "soa-lsa", "ensemble", "cnn"])
def test_a_model_reads_text_with_its_stored_analyzers(name):
    method, other = stored(name), stored(name)
    state, authors = method.state(), Authors(["THE PEOPLE WERE AT HOME TODAY, AND I WAS NOT."])
    for analyzer in state["analyzers"].values():
        analyzer["lowercase"] = not analyzer["lowercase"]
    other.restore(state)
    usual, changed = (one.score(one.extract(authors))["gender"] for one in (method, other))
    assert not np.allclose(usual, changed)
