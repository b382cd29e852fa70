"""What a model file holds. To change a key or its meaning, raise VERSION and add a migration."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect.corpus import Target
from sociolect.familiarity.detector import Familiarity
from sociolect.familiarity.drift import ClassMeans, WordUse
from sociolect.familiarity.style import HABITS, SCRIPTS
from sociolect.familiarity.usual_style import Norms, UsualStyle
from sociolect.methods.base import Method, State
from sociolect.methods.source import Source
from sociolect.profiler.fitted_target import FittedTarget, blank_predictions, record
from sociolect.profiler.monolingual import FittedModel, MonolingualModel
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.storage.codecs import (
    Array,
    Axes,
    ByName,
    Codec,
    Maybe,
    OneOf,
    Plain,
    Record,
    Several,
)
from sociolect.sources.encoder import EncoderSource
from sociolect.sources.encoder_files import EncoderFiles
from sociolect.sources.lexicon import LexiconSource
from sociolect.sources.model import ModelSource
from sociolect.sources.opening import on_device
from sociolect.sources.sketch import AuthorSketch
from sociolect.stats.calibration.blending import Blend
from sociolect.stats.calibration.calibrators import ClassCalibration, NumberCalibration
from sociolect.stats.combinations import RuledOut
from sociolect.stats.evidence.held_out import HeldOutLikelihoods
from sociolect.stats.lengths import LengthBand, by_length
from sociolect.stats.measures import Measure
from sociolect.stats.prevalence import Reference
from sociolect.text.lexicons.weighted import WeightedLexicon
from sociolect.text.masking import TopicMask

VERSION = 2

TEXT, COUNT, NUMBER, FLAG = Plain(str), Plain(int), Plain(float, int), Plain(bool)


def _blend(outputs: int | str) -> Record:
    return Record(
        Blend,
        knots=Array("knots"),
        weights=Array("knots", "columns"),
        offsets=Array("knots", outputs),
        shift=Array(outputs),
        fading=NUMBER,
    )


_OF_CLASSES = Record(
    ClassCalibration,
    blend=_blend("classes"),
    mixture=Array("knots", "temperatures"),
    inverse_temperatures=Array("temperatures"),
    prior=Array("classes"),
    support=Array("classes"),
)
_OF_A_NUMBER = Record(
    NumberCalibration,
    blend=_blend(1),
    mean=NUMBER,
    deviation=NUMBER,
    widening=NUMBER,
    margins=Array("knots", 2),
    usual=Array(2),
    estimate_limits=Array(2),
    interval_limits=Array(2),
)
_MEASURE = Record(
    Measure,
    target=TEXT,
    measure=TEXT,
    value=NUMBER,
    low=NUMBER,
    high=NUMBER,
    baseline=NUMBER,
    authors=COUNT,
)
_REFERENCE = Record(
    Reference,
    probabilities=Array("bins", "classes"),
    labels=Array("bins"),
    counts=Array("bins"),
    shortest=NUMBER,
)
_HELD_OUT = Record(
    HeldOutLikelihoods,
    labels=Array("cells"),
    bands=Array("cells"),
    shortfalls=Array("cells", "classes"),
    counts=Array("cells"),
    edges=Array("edges"),
    pairs=Array("bands", "bands"),
)
_TARGET = Record(
    FittedTarget,
    name=TEXT,
    classes=Several(TEXT, "classes", tuple),
    authors=COUNT,
    calibration=OneOf({"classes": _OF_CLASSES, "number": _OF_A_NUMBER}),
    beats_baseline=FLAG,
    by_length=Several(
        Record(
            LengthBand,
            shortest=COUNT,
            longest=COUNT,
            measures=Several(_MEASURE),
            beats_baseline=FLAG,
        )
    ),
    reference=Maybe(_REFERENCE),
    held_out=Maybe(_HELD_OUT),
    sources=ByName(NUMBER),
)
_STYLE = Record(
    UsualStyle,
    authors=COUNT,
    norms=Record(Norms, rates=Array(HABITS.stop), spreads=Array(HABITS.stop), usual_length=NUMBER),
    scripts=Array(SCRIPTS.stop - SCRIPTS.start),
    foreignness_limit=NUMBER,
    lengths=Array("lengths"),
    distance_limits=Array(2, "lengths"),
    address_limits=Array(4, "lengths"),
    post_limits=Array(2),
)
_WORD_USE = Record(
    WordUse,
    authors=COUNT,
    keys=Array("words"),
    deviations=Array("words"),
    dimensions=NUMBER,
    targets=ByName(Record(ClassMeans, means=Array("classes", "words"), noise=Array("classes"))),
)
_RULED_OUT = Record(RuledOut, first=TEXT, second=TEXT, pairs=Several(Several(TEXT, kind=tuple)))
_LEXICON = Record(
    WeightedLexicon,
    terms=Several(TEXT),
    categories=Several(TEXT, "categories"),
    rows=Array("weights"),
    columns=Array("weights"),
    weights=Array("weights"),
    intercepts=Array("categories"),
)
_ENCODER = Record(EncoderFiles, place=TEXT, revision=Maybe(TEXT), sha256=TEXT)


class _Source(Codec):
    """A model or a lexicon is stored whole, and an encoder by its name and checksum."""

    def __init__(self, device: str, folder: Path | None) -> None:
        self.device, self.folder = device, folder

    def _record(self, kind: str, device: str) -> Record:
        if kind == ModelSource.kind:
            return Record(ModelSource, name=TEXT, languages=Several(_language(device, self.folder)))
        if kind == LexiconSource.kind:
            return Record(LexiconSource, name=TEXT, lexicon=_LEXICON)
        if kind == EncoderSource.kind:
            make = partial(EncoderSource, device=device, beside=self.folder)
            return Record(make, name=TEXT, files=_ENCODER, layers=COUNT, most_characters=COUNT)
        raise ValueError(f"no source is of the kind {kind}")

    def write(self, value: Source) -> State:
        return {"kind": value.kind, **self._record(value.kind, self.device).write(value)}

    def read(self, stored: State, axes: Axes) -> Source:
        def read(device: str) -> Any:
            return self._record(stored["kind"], device).read(stored, {})

        is_model = stored["kind"] == ModelSource.kind
        return on_device(read, self.device) if is_model else read(self.device)


class _Method(Codec):
    """A method gives its own keys. Its settings are stored under the names that users type."""

    def __init__(self, device: str, folder: Path | None) -> None:
        self.device, self.sources = device, Several(_Source(device, folder))

    def write(self, value: Method) -> State:
        return {
            "name": value.context.method,
            "language": value.context.language,
            "seed": value.context.seed,
            "settings": asdict(value.settings),
            "sources": self.sources.write(value.context.sources),
            "state": value.state(),
        }

    def read(self, stored: State, axes: Axes) -> Method:
        given = {k: tuple(v) if isinstance(v, list) else v for k, v in stored["settings"].items()}
        sources = self.sources.read(stored["sources"], {})
        recipe = Recipe.of(stored["name"], given, stored["seed"], self.device, sources)
        method = recipe.method(recipe.grid[0], stored["language"])
        method.restore(stored["state"])
        return method


def _language(device: str, folder: Path | None) -> Record:
    return Record(
        MonolingualModel,
        method=_Method(device, folder),
        targets=ByName(_TARGET),
        familiarity=Maybe(Record(Familiarity, styles=Several(_STYLE))),
        word_use=Maybe(_WORD_USE),
        sketch=Maybe(Record(AuthorSketch, bits=Array("sketched"))),
        ruled_out=Several(_RULED_OUT),
        authors=COUNT,
        characters=COUNT,
        measures=Several(_MEASURE),
        search=Several(Plain(dict)),
        mask=Maybe(Record(TopicMask, words=Several(TEXT))),
    )


def _model(device: str, folder: Path | None) -> Record:
    return Record(
        FittedModel,
        trained_by=TEXT,
        group=Maybe(TEXT),
        edition=Maybe(TEXT),
        links=Several(TEXT),
        languages=Several(_language(device, folder)),
    )


def state_of(model: FittedModel) -> dict[str, Any]:
    return _model("auto", None).write(model)


def model_of(state: dict[str, Any], device: str, folder: Path | None = None) -> FittedModel:
    """`folder` is that of the model file, where an encoder's folder may lie too."""
    model = _model(device, folder).read(state, {})
    for one in model.models.values():
        one.check_parts()
    return model


def summaries_of(
    calibration: State, truth: Target, estimates: NDArray, sizes: NDArray, groups: NDArray
) -> State:
    """The keys of a target that sum up its held-out authors, for a migration that has the rows."""
    fitted = _TARGET.fields["calibration"].read(calibration, {})
    predictions = blank_predictions(truth)
    record(predictions, np.arange(len(sizes)), estimates, fitted)
    found = {
        "by_length": by_length(predictions, sizes, groups, seed=0),
        "reference": Reference.of(predictions, sizes),
    }
    return {key: _TARGET.fields[key].write(value) for key, value in found.items()}
