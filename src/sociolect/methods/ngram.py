"""N-GrAM (Basile et al., winner of PAN 2017): word and character tf-idf, and a linear SVM."""

from dataclasses import dataclass

from scipy.sparse import csr_array, hstack

from sociolect.corpus import Target
from sociolect.errors import SociolectError
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Features,
    Indicators,
    Method,
    Scores,
    State,
    Training,
)
from sociolect.text.counting import View, count_ngrams
from sociolect.text.tfidf import Tfidf


@dataclass(frozen=True)
class Settings:
    words: tuple[int, ...] = (1, 2)
    characters: tuple[int, ...] = (3, 5)
    min_df: int = 2
    c: float = 1.0

    def __post_init__(self) -> None:
        for lengths in self.words, self.characters:
            if len(lengths) != 2 or not lengths[0] <= lengths[1] <= 10:
                raise SociolectError(
                    f"{lengths} is no range of n-gram lengths. Give the shortest and the longest,"
                    " up to 10, as in characters=3,5."
                )


class Ngram(Method):
    Settings = Settings
    extraction_settings = frozenset({"words", "characters"})

    @property
    def views(self) -> dict[str, View]:
        words, characters = self.settings.words, self.settings.characters
        return {"words": View("regex-word", *words), "characters": View("char", *characters)}

    def extract(self, authors: Authors) -> Features:
        return count_ngrams(authors.texts, self.views)

    def fit(self, features: Features, training: Training) -> None:
        self.tfidf, parts = {}, []
        for name in self.views:
            self.tfidf[name], rows = Tfidf.learn(features[name], self.settings.min_df, True)
            parts.append(rows)
        rows = hstack(parts, format="csr")
        del parts
        self.models = {target.name: self._fit_svm(rows, target) for target in training.targets}
        mean_row = rows.sum(axis=0)[:, None] / len(training)
        self.named = {}
        for name, columns in self._columns().items():
            effects = {t: m.weights[columns] * mean_row[columns] for t, m in self.models.items()}
            vocabulary, view = self.tfidf[name].vocabulary, self.views[name]
            self.named[name] = linear.name_strongest(effects, vocabulary, view, training.texts)

    def _fit_svm(self, rows: csr_array, target: Target) -> linear.Linear:
        from sklearn.svm import LinearSVC, LinearSVR

        kind = LinearSVR if target.is_numeric else LinearSVC
        return linear.fit_linear(
            kind(C=self.settings.c, random_state=self.context.seed), rows, target
        )

    def _columns(self) -> dict[str, slice]:
        words = len(self.tfidf["words"].vocabulary)
        return {"words": slice(words), "characters": slice(words, None)}

    def score(self, features: Features) -> Scores:
        rows = hstack([self.tfidf[name].rows(features[name]) for name in self.views], format="csr")
        return {target: model.apply(rows)[..., None] for target, model in self.models.items()}

    def attribute(self, text: str, target: str) -> Attribution:
        features, model = self.extract(Authors([text])), self.models[target]
        parts = []
        for name, columns in self._columns().items():
            tfidf = self.tfidf[name]
            row, weights = tfidf.rows(features[name]), model.weights[columns]
            parts.append(linear.spread(text, self.views[name], tfidf.vocabulary, row, weights))
        return linear.attribution(parts, model.bias)

    def indicators(self, target: str) -> Indicators:
        return linear.indicators(named[target] for named in self.named.values())

    def state(self) -> State:
        return {
            "tfidf": {name: tfidf.state() for name, tfidf in self.tfidf.items()},
            "models": {target: model._asdict() for target, model in self.models.items()},
            "named": self.named,
        }

    def restore(self, state: State) -> None:
        self.tfidf = {name: Tfidf.restore(state["tfidf"][name]) for name in self.views}
        self.models = {target: linear.Linear(**model) for target, model in state["models"].items()}
        self.named = state["named"]
