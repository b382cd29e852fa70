"""What the published methods that read n-grams share."""

from sociolect.methods import linear
from sociolect.methods.base import Authors, Features, Indicators, Method, State
from sociolect.text.ngrams.counting import Analyzer, count_ngrams


class NgramMethod(Method):
    """It names its strongest n-grams while it is fitted, and so need keep no text."""

    analyzers: dict[str, Analyzer]
    top_features: dict[str, dict[str, State]]  # by analyzer and target

    def extract(self, authors: Authors) -> Features:
        return count_ngrams(authors.texts, self.analyzers)

    def indicators(self, target: str) -> Indicators:
        return linear.indicators(by_target[target] for by_target in self.top_features.values())

    def state(self) -> State:
        analyzers = {name: analyzer.state() for name, analyzer in self.analyzers.items()}
        return {"analyzers": analyzers, "top_features": self.top_features}

    def restore(self, state: State) -> None:
        stored = state["analyzers"]
        self.analyzers = {name: own.restore(stored[name]) for name, own in self.analyzers.items()}
        self.top_features = {
            name: linear.restore_top_ngrams(state["top_features"][name]) for name in self.analyzers
        }
