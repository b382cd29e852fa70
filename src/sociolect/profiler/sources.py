"""The sources of a run: those that the user names, less those that know its authors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus import Corpus
from sociolect.methods import DEFAULT, method_class
from sociolect.methods.source import Source
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.storage import read_model
from sociolect.sources.opening import Use, load_sources, source_names

_FEWEST_IN_A_PART = 30


def sources_for(methods: Sequence[str], use: Use, device: str) -> tuple[Source, ...]:
    """A mistake in the method shows before anything is downloaded."""
    if source_names(use) and not any(method_class(name).uses_sources for name in methods):
        raise SociolectError(
            f"{option('use')} does not apply to the method {listing(methods)}: only {DEFAULT} "
            "blends sources. Leave out one or the other."
        )
    return load_sources(use, device, read_model)


def without_overlap(recipe: Recipe, *corpora: Corpus) -> tuple[Recipe, list[str]]:
    """The recipe without the sources that seem to know these authors, and a note on each."""
    kept, notes = [], []
    for source in recipe.sources:
        signs = (
            (one.name, source.sign_of_overlap(part)) for one in corpora for part in _parts(one)
        )
        name, sign = next((pair for pair in signs if pair[1]), ("", None))
        if sign is None:
            kept.append(source)
        else:
            notes.append(
                f"The source {source.name} is left out, since it would flatter the scores: it "
                f"seems to have been trained on authors of {name} ({sign}). To use it, train it "
                "without them."
            )
    return replace(recipe, sources=tuple(kept)), notes


def _parts(corpus: Corpus) -> Iterator[Corpus]:
    """Those with each target's labels, and each genre and language: others would hide them."""
    if corpus.rates is not None or not corpus.targets:
        return
    labelled = [target.known & (corpus.sizes > 0) for target in corpus.targets.values()]
    anyone, parts = np.any(labelled, axis=0), [rows for rows in labelled if rows.any()]
    for column in corpus.genres, corpus.languages:
        values = np.array(column, object)
        each = (anyone & (values == value) for value in set(column))
        parts += [rows for rows in each if rows.sum() >= _FEWEST_IN_A_PART]
    for rows in {rows.tobytes(): rows for rows in parts}.values():
        yield corpus.take(rows)
