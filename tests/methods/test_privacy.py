"""A model names nothing that points to a person, and stores no author's number."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import sociolect
from sociolect.corpus import Target
from sociolect.methods import method_class
from sociolect.methods.base import Authors, Context, Training
from sociolect.profiler.storage.container import read_state, write_state
from sociolect.profiler.storage.schema import VERSION
from sociolect.stats.levels import as_levels
from sociolect.text.dictionaries.categories import load_dictionary
from sociolect.text.habits import HABITS

QUICK = {"cnn": {"filters": 8, "dimensions": 8, "epochs": 1, "min_df": 1}}
PRIVATE = [
    "@zq_zq",
    "qxj.the.qxj@jxq.com",
    "https://vvk.example/vvk?k=vvk",
    "www.kvv.de",
    "xzx.org",
    "+44 (770) 090-0777",
    "5557777555",
]


def fitted(name, texts, target):
    kind, rows = method_class(name), np.arange(len(texts))
    method = kind(kind.Settings(**QUICK.get(name, {})), Context("en"))
    method.fit(method.extract(Authors(texts)), Training([target], texts, rows, 0 * rows, rows % 3))
    return method


@pytest.mark.parametrize("name", ["stack", "ngram", "soa-lsa", "ensemble", "cnn"])
def test_no_rare_feature_mention_or_address_is_named(name):
    texts = [
        f"{' bread '.join(PRIVATE)} kitten" if row < 15 else "bread table" for row in range(30)
    ]
    texts[:4] = [f"{text} wwyw wwyw wwyw" for text in texts[:4]]
    texts[-5:] = [f"{text} violin" for text in texts[-5:]]
    method = fitted(name, texts, Target("kind", ("a", "b"), np.arange(30) // 15.0))
    names = method.indicators("kind").names
    assert {"kitten", "violin"} <= set(names)
    fixed = [*HABITS, *load_dictionary(None, "en").columns]  # These are not from the texts.
    names = set(names) - {f"[{one.replace('_', ' ')}]" for one in fixed}
    assert not [one for one in names if re.search(r"[@zqxj\d/]|vv|kv|vk|ww|yw|http|org|com", one)]


def test_a_format_1_model_loses_the_names_that_show_themselves_private(tmp_path):
    state, version = read_state(
        Path(__file__).parent.parent / "models/format-1/cnn.sociolect", VERSION
    )
    private = ["@ann", "thanks @bob", "‹n@gm›", "gmail .com", "‹://t›", "‹.co/›", "555-0123", "www"]
    public = ["<link>", "2017", "‹n't›", "#auspol", "come", ". come", "and/or"]
    named = state["models"][0]["method"]["named"]["gender"]
    named |= {"names": private + public, "amounts": named["amounts"][: len(private + public)]}
    write_state(state, version, tmp_path / "model")
    names, amounts = sociolect.load(tmp_path / "model").models["en"].method.indicators("gender")
    assert names == public
    np.testing.assert_array_equal(amounts[..., 0], named["amounts"][len(private) :])


@pytest.mark.parametrize("name", ["liwc", "soa-lsa"])
def test_a_number_is_answered_with_no_authors_own_value(name):
    incomes = np.array([*np.linspace(-1, 1, 10), 9.0]) + 0.013
    texts = ["money " * (1 + row) + "sister " * (12 - row) for row in range(11)]
    method = fitted(name, texts, Target("income", (), incomes**3))
    answers = np.unique(method.score(method.extract(Authors(texts)))["income"])
    assert len(answers) > 1 and np.abs(answers[:, None] - incomes**3).min() > 1e-3


@pytest.mark.parametrize("seed", range(20))
def test_levels_are_ordered_means_of_enough_authors(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(size=random.integers(5, 80)).round(seed % 3)
    levels, means = as_levels(Target("y", (), values), fewest=5)
    members = [values[levels.values == level] for level in range(len(means))]
    assert min(map(len, members)) >= 5 and sum(map(len, members)) == len(values)
    assert means == pytest.approx([one.mean() for one in members])
    assert all(low.max() < high.min() for low, high in pairwise(members))
