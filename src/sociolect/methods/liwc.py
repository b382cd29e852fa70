"""Miculicich Werlen (PAN 2015): z-scored rates of word categories, selection, and ν-SVM or LDA."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sociolect._base.arrays import Floats, Integers, positions, shaped
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect._base.wording import listing, option
from sociolect.corpus import Target
from sociolect.corpus.columns import column_key
from sociolect.methods.base import (
    Authors,
    Features,
    Indicators,
    Method,
    Scores,
    State,
    Training,
    output_count,
)
from sociolect.solvers.discriminant import Discriminant
from sociolect.solvers.landmarks import LandmarkSvm
from sociolect.stats.levels import as_levels
from sociolect.text.dictionaries.categories import (
    IN_DICTIONARY,
    CompiledDictionary,
    load_dictionary,
)
from sociolect.text.privacy import FEWEST_AUTHORS

# The paper does not print its manual list. These are the markers of gender and age that its
# introduction cites, under our names and then under LIWC's.
MANUAL = """
    long_words personal_pronoun i article preposition past future affect positive_emotion
    negative_emotion family friend sexual eating work money sport tv
    sixltr bigwords ppron prep preps focuspast focusfuture posemo negemo emo_pos emo_neg friends
    ingest food job sports
""".split()  # noqa: SIM905

# Features are named by their column, after a prefix that tells where the rates came from.
_COUNTED, _GIVEN = "counted:", "given:"
_PROBES = 200


@dataclass(frozen=True)
class Settings:
    dictionary: str | None = None
    selection: Literal[
        "auto", "rfe", "information-gain", "odds-ratio", "forward-backward", "manual", "none"
    ] = "auto"
    categories: tuple[str, ...] | None = None
    size: int | None = None
    classifier: Literal["svm", "lda"] = "svm"
    nu: float = field(default=0.01, metadata={"range": (0.0001, 1)})

    def __post_init__(self) -> None:
        if self.categories and self.selection not in ("auto", "manual"):
            raise SociolectError(
                f"The setting categories is a manual selection, but selection is {self.selection}. "
                "Leave one of them out."
            )


class Model(NamedTuple):
    """One target's chosen columns and classifier. With a single class there is no classifier."""

    columns: Integers
    classifier: LandmarkSvm | Discriminant | None
    meanings: Floats  # the target's class, or the number, that each class of the classifier is
    outputs: int
    is_numeric: bool

    def score(self, z_scores: Floats) -> Floats:
        rows = z_scores[:, self.columns]
        if self.is_numeric:
            levels = self.classifier.predict(rows) if self.classifier else [0] * len(rows)
            return self.meanings[levels][:, None]
        seen = self.classifier.scores(rows) if self.classifier else np.zeros((len(rows), 1))
        # A class with no training author comes last.
        scores = np.repeat(seen.min(axis=1, keepdims=True) - 1, self.outputs, axis=1)
        scores[:, self.meanings.astype(int)] = seen
        return scores

    def state(self) -> State:
        return {
            "columns": self.columns,
            "classifier": self.classifier and self.classifier.state(),
            "meanings": self.meanings,
            "outputs": self.outputs,
            "is_numeric": self.is_numeric,
        }

    @classmethod
    def restore(
        cls, state: State, kind: type[LandmarkSvm | Discriminant], features: int
    ) -> "Model":
        columns, stored = positions(state["columns"], features), state["classifier"]
        meanings = shaped(state["meanings"], len(state["meanings"]) if stored else 1)
        if not state["is_numeric"]:
            positions(meanings.astype(int), state["outputs"])
        classifier = stored and kind.restore(stored, len(columns), len(meanings))
        return cls(columns, classifier, meanings, state["outputs"], state["is_numeric"])


class Liwc(Method):
    Settings = Settings
    extraction_settings = frozenset({"dictionary"})
    reads_rates = True

    @cached_property
    def dictionary(self) -> CompiledDictionary | None:
        """None in a model that was trained on a table of rates."""
        return load_dictionary(self.settings.dictionary, self.context.language)

    def extract(self, authors: Authors) -> Features:
        if authors.rates is not None:
            return {_GIVEN + name: column for name, column in authors.rates.items()}
        if self.dictionary is None:
            raise SociolectError(
                "This model was trained on a table of rates, so it cannot read text. Run the "
                "same program and dictionary on the new texts, and give that table with "
                f"{option('rates', True)}."
            )
        rates = zip(self.dictionary.columns, self.dictionary.rates(authors.texts).T, strict=True)
        return {_COUNTED + name: column for name, column in rates}

    def fit(self, features: Features, training: Training) -> None:
        if any(key.startswith(_GIVEN) for key in features):
            self.dictionary = None
        self.names = [name for name in _by_name(features) if name != IN_DICTIONARY]
        rates = np.ma.masked_invalid(self._rates(features))
        self.means = rates.mean(axis=0).filled(0)
        varies = (rates.max(axis=0) > rates.min(axis=0)).filled(False)
        self.deviations = np.where(varies, rates.std(axis=0, ddof=1).filled(1), 1)
        z_scores = self._z_scores(features)

        def fit_target(target: Target) -> tuple[str, Model]:
            rows, groups = z_scores[target.known], training.groups[target.known]
            return target.name, self._fit_target(rows, target.take(target.known), groups)

        with threadpool_limits(1, "blas"):  # Its idle threads would spin against ours.
            self.models = dict(thread_map(fit_target, training.targets))

    def _fit_target(self, rows: Floats, target: Target, groups: Integers) -> Model:
        if target.is_numeric:
            levels, meanings = as_levels(target, FEWEST_AUTHORS)
            labels = levels.values.astype(np.int64)
        else:
            meanings, labels = np.unique(target.values, return_inverse=True)
        columns = self._candidates()
        columns = columns[(rows[:, columns] != rows[:1, columns]).any(axis=0)]
        classifier: LandmarkSvm | Discriminant | None = None
        if len(meanings) < 2 or not len(columns):
            commonest = meanings[np.bincount(labels).argmax()] if len(labels) else 0.0
            columns, meanings = columns[:0], np.array([commonest])
        else:
            if selector := self._selector(target):
                y = meanings[labels] if target.is_numeric else labels
                columns = columns[selector.fit(rows[:, columns], y, groups).columns_]
            if self.settings.classifier == "lda":
                classifier = Discriminant.fit(rows[:, columns], labels)
            else:
                classifier = LandmarkSvm.fit(
                    rows[:, columns], labels, self.settings.nu, self.context.seed
                )
        return Model(columns, classifier, meanings, output_count(target), target.is_numeric)

    def _candidates(self) -> Integers:
        """Every column, or those of the manual selection."""
        from sociolect.features.selection import find_columns

        if not (self.settings.categories or self.settings.selection == "manual"):
            return np.arange(len(self.names))
        wanted = self.settings.categories or [n for n in self.names if column_key(n) in MANUAL]
        if not wanted:
            raise SociolectError(
                "None of the usual categories is here. Choose with "
                f"{option('settings', 'categories=A,B')} among: {listing(self.names, 100)}."
            )
        return find_columns(wanted, self.names, "The setting categories: the table of rates")

    def _selector(self, target: Target) -> Any:
        from sociolect.features import selection

        settings, name = self.settings, self.settings.selection
        if settings.categories or name in ("manual", "none"):
            return None
        if name == "auto":
            name = "forward-backward" if target.is_numeric else "rfe"
        kind = {
            "rfe": selection.SvmRfeSelector,
            "information-gain": selection.InformationGainSelector,
            "odds-ratio": selection.OddsRatioSelector,
            "forward-backward": selection.ForwardBackwardSelector,
        }[name]
        return kind(settings.size, settings.classifier, settings.nu, random_state=self.context.seed)

    def _rates(self, features: Features) -> Floats:
        columns = {column_key(name): column for name, column in _by_name(features).items()}
        if missing := [name for name in self.names if column_key(name) not in columns]:
            texts = (
                f", or give the texts without {option('rates', True)}" if self.dictionary else ""
            )
            raise SociolectError(
                "The table of rates lacks columns that the model was trained on: "
                f"{listing(missing, 30)}. Make it with the same program and dictionary as the "
                f"training table{texts}."
            )
        return np.column_stack([columns[column_key(name)] for name in self.names]).astype(float)

    def _z_scores(self, features: Features) -> Floats:
        """An empty cell counts as the mean."""
        return np.nan_to_num((self._rates(features) - self.means) / self.deviations)

    def score(self, features: Features) -> Scores:
        z_scores = self._z_scores(features)
        return {name: model.score(z_scores)[..., None] for name, model in self.models.items()}

    def indicators(self, target: str) -> Indicators:
        """The mean effect of one more standard deviation of a category, over made-up authors."""
        model = self.models[target]
        probes = np.random.default_rng(0).standard_normal((_PROBES, len(self.names)))
        amounts = np.zeros((len(model.columns), model.outputs, 1))
        for amount, column in zip(amounts, model.columns, strict=True):
            shift = np.arange(len(self.names)) == column
            change = model.score(probes + shift) - model.score(probes - shift)
            amount[:, 0] = change.mean(axis=0) / 2
        return Indicators([self.names[column] for column in model.columns], amounts)

    def details(self) -> dict[str, Any]:
        chosen = {t: [self.names[c] for c in model.columns] for t, model in self.models.items()}
        return {"categories": chosen}

    def state(self) -> State:
        return {
            "dictionary": self.dictionary and self.dictionary.source,
            "names": self.names,
            "means": self.means,
            "deviations": self.deviations,
            "models": {name: model.state() for name, model in self.models.items()},
        }

    def restore(self, state: State) -> None:
        source, self.names = state["dictionary"], state["names"]
        self.dictionary = source and CompiledDictionary(source, "the model's dictionary")
        self.means = shaped(state["means"], len(self.names))
        self.deviations = shaped(state["deviations"], len(self.names))
        kind = Discriminant if self.settings.classifier == "lda" else LandmarkSvm
        stored = state["models"].items()
        self.models = {name: Model.restore(one, kind, len(self.names)) for name, one in stored}


def _by_name(features: Features) -> dict[str, NDArray]:
    return {key.partition(":")[2]: column for key, column in features.items()}
