"""The readable features that count most for each class."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect.corpus import Corpus
from sociolect.links.groups import author_groups
from sociolect.profiler.languages import training_routes
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.training import datasets_of, train_languages

TOP_FEATURES = 12


@dataclass(frozen=True)
class Feature:
    """A word, phrase, category or ‹run of characters›. The strongest of a list has strength 1."""

    name: str
    strength: float


# By class, or for a number under "higher" and "lower".
FeatureLists = dict[str, list[Feature]]


def top_features(model: MonolingualModel, name: str, top: int = TOP_FEATURES) -> FeatureLists:
    target, indicators = model.targets[name], model.method.indicators(name)
    weights, _ = target.calibration.blend.at(np.array([model.characters / model.authors]))
    amounts = (indicators.amounts * weights[0]).sum(axis=2)
    if target.is_numeric:
        leanings = {"higher": amounts[:, 0], "lower": -amounts[:, 0]}
    else:
        # What raises every class alike favours none.
        centred = amounts - amounts.mean(axis=1, keepdims=True)
        leanings = dict(zip(target.classes, centred.T, strict=True))
    return {label: strongest(indicators.names, own, top) for label, own in leanings.items()}


def corpus_features(
    corpus: Corpus, recipe: Recipe, group: str | None
) -> dict[str | None, dict[str, FeatureLists]]:
    """By language and target, from a model that is fitted on the whole corpus for this alone."""
    groups, found = author_groups(corpus, group).groups, {}
    recipe = replace(recipe, sources=())  # They have no features to list.
    for language, rows in training_routes(corpus).items():
        try:
            datasets = datasets_of(corpus, {language: rows}, groups, recipe.seed)
            (model,) = train_languages(datasets, recipe, assess=False)
        except SociolectError as error:  # The evaluation may never have trained this language.
            log.warning(f"No top features for {language or 'no stated language'}. {error}")
        else:
            found[language] = {name: top_features(model, name) for name in model.targets}
    return found


def strongest(names: list[str], amounts: NDArray, top: int) -> list[Feature]:
    """The features with the largest positive amounts, each said once, as a word if there is one."""
    ranked: dict[str, int] = {}
    for row in np.argsort(-amounts, kind="stable")[: np.count_nonzero(amounts > 0)].tolist():
        ranked.setdefault(names[row].casefold(), row)
    plain = {name: _as_plain_words(name, ranked) for name in ranked if not _is_fragment(name)}
    words = list(dict.fromkeys(plain.values()))[:top]
    listed: list[str] = []
    for name in ranked:
        if name in plain:
            name = plain[name]
        else:
            name = next((other for other in listed + words if _repeats(name, other)), name)
        if name not in listed:
            listed.append(name)
        if len(listed) == top:
            break
    rows = sorted((ranked[name] for name in listed), key=lambda row: -amounts[row])
    return [Feature(names[row], float(amounts[row] / amounts[rows[0]])) for row in rows]


def _is_fragment(name: str) -> bool:
    return len(name) > 2 and name[0] + name[-1] == "‹›"


def _as_plain_words(phrase: str, known: Container[str]) -> str:
    """A phrase such as "kayak ." without its punctuation, if that is a feature too."""
    words = " ".join(token for token in phrase.split() if re.search(r"\w", token))
    return words if words in known else phrase


def _repeats(fragment: str, other: str) -> bool:
    """Whether a fragment is mostly a piece of a word, or another fragment moved by a character."""
    text = fragment[1:-1]
    if _is_fragment(other):
        shorter, longer = sorted((text, other[1:-1]), key=len)
        moved = longer.startswith(shorter[1:]) or longer.endswith(shorter[:-1])
        return shorter in longer or (len(shorter) > 2 and moved)
    # A blank stands for any edge of a word, so ‹y ka› and ‹yak!› both repeat "kayak".
    pieces = re.findall(r"(?=( \w+ ?|^\w+ ?))", re.sub(r"\W", " ", text))
    if not pieces:
        signs = text.replace("¶", " ").strip()
        return bool(signs) and (signs in other or other in signs)
    longest = max(pieces, key=lambda piece: len(piece.strip()))
    return longest in re.sub(r"\W", " ", f" {other} ")
