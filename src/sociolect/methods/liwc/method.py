"""Miculicich Werlen (PAN 2015): z-scored rates of word categories, selection, and ν-SVM or LDA."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, shaped
from sociolect._base.blas import one_blas_thread
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect._base.wording import listing, option
from sociolect.corpus import Target
from sociolect.corpus.columns import column_key
from sociolect.methods.base import Authors, Features, Indicators, Method, Scores, State, Training
from sociolect.methods.liwc.model import Model
from sociolect.methods.liwc.settings import Settings
from sociolect.text.dictionaries.categories import (
    IN_DICTIONARY,
    CompiledDictionary,
    load_dictionary,
)

# Features are named by their column, after a prefix that tells where the rates came from.
_COUNTED, _GIVEN = "counted:", "given:"
_PROBES = 200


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
        z_scores, candidates = self._z_scores(features), self.settings.candidates(self.names)

        def fit_target(target: Target) -> tuple[str, Model]:
            rest = training.groups, self.settings, self.context.seed
            return target.name, Model.fit(z_scores, candidates, target, *rest)

        with one_blas_thread():
            self.models = dict(thread_map(fit_target, training.targets))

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
        self.models = {
            name: Model.restore(one, self.settings, len(self.names))
            for name, one in state["models"].items()
        }


def _by_name(features: Features) -> dict[str, NDArray]:
    return {key.partition(":")[2]: column for key, column in features.items()}
