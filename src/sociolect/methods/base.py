"""What a method is: something that turns authors into scores."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.blas import one_blas_thread
from sociolect._base.parallel import thread_map
from sociolect._base.progress import track
from sociolect.corpus import Target
from sociolect.methods.source import Source
from sociolect.text.texts import Texts

# Raw features by name. Each value has a row per text and can be indexed by an array of rows.
Features = Mapping[str, Any]

# For each target, an array of texts × outputs × score columns. A class target has an output per
# class, higher for the likelier, on a scale like log odds or margins. A number has one output, its
# estimate. A method with several columns leaves their blending to the calibration.
Scores = dict[str, NDArray[np.floating]]

# Nested dicts (with string keys) and lists of JSON values and numeric NumPy arrays.
State = dict[str, Any]

# More held-out authors than this barely improve a calibration, so no more folds are refitted.
ENOUGH_HELD_OUT = 700
# Held-out texts that are scored at a time.
_BATCH = 128


class Authors(NamedTuple):
    """A text per author (see `Corpus.texts`), or their rates from another program."""

    texts: Sequence[str]
    rates: dict[str, Floats] | None = None


@dataclass(frozen=True)
class Context:
    language: str | None = None
    seed: int = 0
    device: str = "auto"
    method: str = ""  # its name in `methods.NAMES`
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Training:
    """What is known of each training author. Numbers are standardised.

    A class may have no author, and a label may be NaN.
    """

    targets: list[Target]
    texts: Sequence[str]  # for naming features; learn from the features
    groups: Integers  # keep each group whole in any split of your own
    genres: Integers
    folds: Integers

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def sizes(self) -> Integers:
        return Texts.of(self.texts).lengths

    def take(self, rows: NDArray[np.integer]) -> "Training":
        targets = [target.take(rows) for target in self.targets]
        texts = Texts.of(self.texts)[rows]
        return Training(targets, texts, self.groups[rows], self.genres[rows], self.folds[rows])


class Attribution(NamedTuple):
    """A weighted sum of scores, split over stretches of a text: it is `base + amounts.sum()`."""

    starts: NDArray[np.integer]
    ends: NDArray[np.integer]
    amounts: NDArray[np.floating]
    base: float


class Indicators(NamedTuple):
    """Readable features, and how far each moves a typical score towards each output."""

    names: list[str]
    amounts: NDArray[np.floating]  # features × outputs × score columns


def take(features: Features, rows: NDArray[np.integer]) -> Features:
    return {name: column[rows] for name, column in features.items()}


def weighted_sum(scores: NDArray, weights: Floats) -> Floats:
    """Over the last two axes, which are a target's outputs and score columns."""
    return np.einsum("...kv,kv->...", scores, weights)


def concatenated(parts: Sequence[Scores]) -> Scores:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def output_count(target: Target) -> int:
    return max(1, len(target.classes))


class Method(ABC):
    """Subclass this, give it a frozen dataclass of `Settings`, and list it in `methods.NAMES`."""

    Settings: ClassVar[type]
    # Settings that change what `extract` returns; a search extracts again only for these.
    extraction_settings: ClassVar[frozenset[str]] = frozenset()
    reads_rates: ClassVar[bool] = False
    uses_device: ClassVar[bool] = False
    uses_sources: ClassVar[bool] = False
    # For a method whose fit runs mostly on one core, in little memory.
    fits_side_by_side: ClassVar[bool] = False

    def __init__(self, settings: Any, context: Context) -> None:
        self.settings = settings
        self.context = context
        self.names_features = True  # A fit that is only scored need not prepare `indicators`.

    @abstractmethod
    def extract(self, authors: Authors) -> Features:
        """Raw features. Nothing is learned here: they are reused across targets and folds."""

    @abstractmethod
    def fit(self, features: Features, training: Training) -> None:
        """Learn every target from these authors alone."""

    @abstractmethod
    def score(self, features: Features) -> Scores:
        """Each text's scores, whoever else is in the batch. Called from several threads."""

    @abstractmethod
    def state(self) -> State:
        """All that `restore` needs, with no document and no object of another library."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Become the fitted method whose state this is."""

    @abstractmethod
    def indicators(self, target: str) -> Indicators:
        """The features that count most for each class, a few dozen or more of each."""

    def attribute(self, text: str, target: str, weights: Floats) -> Attribution | None:
        """An exact split of the scores' `weighted_sum`. With None, passages are tested by removal.

        Splitting each score apart would take memory in the text's length times the outputs.
        """
        return None

    def details(self) -> dict[str, Any]:
        """What a user should see of the fit, such as the chosen categories, as JSON values."""
        return {}

    def source_columns(self, target: str) -> dict[str, Mask]:
        """For each source, by name, which of the target's score columns come from it."""
        return {}

    def usual_weights(self, target: Target) -> Floats | None:
        """How the blend's weights for its score columns usually compare; None if they are equal."""
        return None

    @classmethod
    def uses_device_with(cls, sources: Sequence[Source]) -> bool:
        return cls.uses_device or any(source.uses_device for source in sources)

    def expected_seconds(self, characters: int, targets: int) -> float:
        """A rough time for one training, from a method that can take hours."""
        return 0.0

    def fit_and_hold_out(self, features: Features, owners: Integers, training: Training) -> Scores:
        """Fit, and score texts with models that never saw their authors; NaN where none did.

        The first rows of `features` are the authors, and the rest are excerpts, from which the
        calibration learns about short texts. Row r was written by author `owners[r]`.
        """

        def fit_without(fold: int | None) -> list[tuple[Integers, Scores]]:
            method = self if fold is None else self.blank()
            inside = np.flatnonzero(training.folds != fold)
            method.fit(take(features, inside), training.take(inside))
            outside = np.flatnonzero(training.folds[owners] == fold)
            batches = [outside[at : at + _BATCH] for at in range(0, len(outside), _BATCH)]
            return list(
                thread_map(lambda rows: (rows, method.score(take(features, rows))), batches)
            )

        folds, held_out = [None, *held_out_folds(training)], {}
        with one_blas_thread() if self.fits_side_by_side else nullcontext():
            fits = (thread_map if self.fits_side_by_side else map)(fit_without, folds)
            for rows, found in chain.from_iterable(track(fits, "Holding out folds", len(folds))):
                for name, scores in found.items():
                    if name not in held_out:
                        held_out[name] = np.full((len(owners), *scores.shape[1:]), np.nan)
                    held_out[name][rows] = scores
        return held_out

    def blank(self) -> Self:
        """An unfitted method with the same settings, for a held-out fold."""
        refit = type(self)(self.settings, self.context)
        refit.names_features = False
        return refit


def held_out_folds(training: Training, enough: int = ENOUGH_HELD_OUT) -> list[int]:
    """The first folds, as many as it takes to hold out enough authors of every target."""
    return [
        fold
        for fold in np.unique(training.folds).tolist()
        if any(target.known[training.folds < fold].sum() < enough for target in training.targets)
    ]
