"""From the state of each earlier format to that of the next. The constants here never change."""

import re
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from sociolect._base.arrays import one_hot, positions, shaped
from sociolect.corpus import Target
from sociolect.profiler.storage.schema import VERSION, summaries_of

State = dict[str, Any]

# Format 1 left these to the code: name, unit, n-gram range, lower case, once per document,
# regressions and rarest.
_STACK_OF_FORMAT_1 = [
    ("stems", "char", [4, 4], True, True, [[0, 2, 0.7], [1, 0, 0.15]], 400),
    ("signs", "char", [3, 3], False, False, [[0.8, 0, 0.05]], 800),
    ("phrases", "word", [1, 2], True, True, [[0, 2, 0.7], [1, 0.5, 0.15]], 1000),
    ("words", "word", [1, 1], True, False, [[0, 0, 0.1]], 1500),
]
_MEMBER_KEYS = ("name", "unit", "ngram_range", "lowercase", "once_per_document", "regressions")
# Where format 1 has these among a style's habits and scripts.
_OTHER_SIGNS, _HABITS_OF_FORMAT_1, _KANA_AND_HAN = 195, 210, slice(24, 26)
_SIGN_COLUMNS = {sign: at for at, sign in enumerate(".,!?:;'\"()-*/", _OTHER_SIGNS + 1)}
# What shows a stored name to be part of a mention, an address, a link or a phone number.
_PRIVATE_NAME = re.compile(
    r"@|http|ttps?\b|ps?:/|//|www|\w\.\w*/|\. ?(co|com|org|net|edu|gov)\b|\.co/|(\d[ ().-]*){6}",
    re.I,
)


def migrated(state: State, version: int) -> State:
    for earlier in range(version, VERSION):
        state = _STEPS[earlier](state)
    return state


def _from_format_1(state: State) -> State:
    languages = []
    for model in state["models"]:
        method = {
            "name": state["method"],
            "language": model["language"],
            "seed": state["seed"],
            "settings": model["settings"],
            "sources": [],
            "state": _method_from_1(state["method"], model),
        }
        for style in _styles(model):
            style["lengths"] = np.geomspace(32, 8192, 17)
        targets = {target["name"]: _target_from_1(target) for target in model["targets"]}
        lacking: State = {"word_use": None, "sketch": None, "mask": None, "ruled_out": []}
        languages.append(model | lacking | {"method": method, "targets": targets})
    return state | {"trained_by": state["sociolect"], "languages": languages}


def _styles(model: State) -> list[State]:
    return model["familiarity"]["styles"] if model["familiarity"] else []


def _method_from_1(name: str, model: State) -> State:
    state, settings = model["method"], model["settings"]
    common = {"once_per_document": False, "respelling": _allow_for_folding(model)}
    for one in _named(state.get("named")):
        public = [not _PRIVATE_NAME.search(name.strip("‹›")) for name in one["names"]]
        amounts = shaped(one["amounts"], len(public), *one["amounts"].shape[1:])
        one |= {"names": list(compress(one["names"], public)), "amounts": amounts[public]}
    if name == "stack":
        return _stack_from_1(state, common)
    if name == "liwc":
        for one in state["models"].values():
            if one["classifier"] and settings["classifier"] == "svm":
                one["classifier"] = _svm_from_1(one["classifier"])
        return state
    if name == "cnn":
        for one in state["models"].values():
            # Format 1 scaled the output of the network; now its last layer does.
            mean, deviation = one["scale"] or (0, 1)
            *others, output, bias = one["network"]["weights"]
            one["network"]["weights"] = [*others, output * deviation, bias * deviation + mean]
    analyzers = {
        key: common | {"unit": unit, "ngram_range": lengths, "lowercase": lower}
        for key, (unit, lengths, lower) in _analyzers_of_format_1(name, settings).items()
    }
    named = state["named"] if len(analyzers) > 1 else dict.fromkeys(analyzers, state["named"])
    return state | {"analyzers": analyzers, "top_features": named}


def _allow_for_folding(model: State) -> list[str]:
    """Format 1 learned from unfolded text, and may hardly know the ASCII signs that it now gets.

    Its style check then ignores those signs, and its analyzers get a respelling: the full-width
    signs of Chinese and Japanese, or the curly apostrophe if that is the one in its n-grams' names.
    """
    respelling, named = [], _named(model["method"].get("named"))
    names = "".join(name for one in named for name in one["names"])
    for place, style in enumerate(_styles(model)):
        rates = shaped(style["norms"]["rates"], _HABITS_OF_FORMAT_1)
        spreads, other = shaped(style["norms"]["spreads"], len(rates)), rates[_OTHER_SIGNS]
        scarce = {sign: at for sign, at in _SIGN_COLUMNS.items() if rates[at] < other / 10}
        pairs = ["'’"] * (names.count("’") > names.count("'"))
        pairs += ["!！", "?？", ",，"] * bool(style["scripts"][_KANA_AND_HAN].any())
        pairs = [pair for pair in pairs if pair[0] in scarce]
        if pairs:
            spreads[[_OTHER_SIGNS, *scarce.values()]] = 1
        if place == 0:  # the commonest genre
            respelling = pairs
    return respelling


def _named(node: State | None) -> list[State]:
    """Each list of names with their amounts, however the method nests them."""
    if not node or isinstance(node.get("names"), list):
        return [node] if node else []
    return [one for child in node.values() for one in _named(child)]


def _analyzers_of_format_1(method: str, settings: State) -> dict[str, tuple[str, list[int], bool]]:
    """The unit, n-gram range and lower case, which format 1 left to the code."""
    if method == "ngram":
        words, characters = settings["words"], settings["characters"]
        return {"words": ("regex-word", words, True), "characters": ("char", characters, True)}
    if method == "ensemble":
        lexical = {"words": ("regex-word", [1, 3], True), "characters": ("char", [3, 7], True)}
        return lexical | {"tags": ("word", [1, 3], False)}
    if method == "cnn":
        length = 2 if settings["input"] == "char" else 1
        return {"tokens": (settings["input"], [length, length], False)}
    return {"terms": ("word", [1, 1], True)}


def _svm_from_1(svm: State) -> State:
    """The support vectors become the landmarks, since the answers rest on them."""
    classes = len(svm["biases"])
    owners = one_hot(positions(svm["owners"], classes), classes)
    weights, (first, second) = shaped(svm["weights"], *owners.shape), np.triu_indices(classes, 1)
    by_pair = owners[:, first] * weights[:, second] - owners[:, second] * weights[:, first]
    return {"landmarks": svm["vectors"], "weights": by_pair, "biases": svm["biases"]}


def _stack_from_1(state: State, common: State) -> State:
    members = [
        common
        | dict(zip((*_MEMBER_KEYS, "rarest"), row, strict=True))
        | {"kind": "ngrams", "outputs": state["outputs"], "top_features": state["named"][row[0]]}
        | _tables_from_1(state["views"][row[0]])
        for row in _STACK_OF_FORMAT_1
    ]
    return {"members": members, "ordered": state["ordered"]}


def _tables_from_1(view: State) -> State:
    """They are not rounded to bytes, so that the answers stay."""
    roots = np.sqrt(np.sqrt(view["importance"]))
    weights = shaped(view["weights"], *roots.shape) / np.where(roots > 0, np.square(roots), 1)
    return view | {"weights": weights, "roots": roots, "units": np.ones_like(view["biases"])}


def _target_from_1(target: State) -> State:
    calibration, held_out = target["calibration"], target["held_out"]
    calibration["blend"]["fading"] = 0.3
    if target["classes"]:
        calibration |= {"kind": "classes", "inverse_temperatures": np.array([0.3, 1.0, 2.2])}
    else:
        extremes = shaped(calibration["extremes"], 2)
        limits = extremes + calibration["slack"] * np.array([-1, 1])
        limits[0] = max(limits[0], 0) if extremes[0] >= 0 else limits[0]
        calibration |= {"kind": "number", "estimate_limits": extremes, "interval_limits": limits}
    # Format 1 held a row for each held-out author. Only summaries of them are kept.
    authors = len(held_out["estimates"])
    values, sizes, groups = (shaped(held_out[k], authors) for k in ("values", "sizes", "groups"))
    truth = Target(target["name"], tuple(target["classes"]), values)
    summaries = summaries_of(calibration, truth, held_out["estimates"], sizes, groups)
    return target | summaries | {"held_out": None, "sources": {}}


_STEPS: dict[int, Callable[[State], State]] = {1: _from_format_1}
