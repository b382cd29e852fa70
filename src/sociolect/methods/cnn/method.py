"""Sierra et al. (PAN 2017): a network for each target, over sequences of an author's words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from sociolect._base.arrays import Floats, Integers
from sociolect._base.progress import log
from sociolect.corpus import Target
from sociolect.methods import linear
from sociolect.methods.base import (
    Authors,
    Context,
    Features,
    Scores,
    State,
    Training,
    output_count,
)
from sociolect.methods.cnn import validation
from sociolect.methods.cnn.cost import seconds_per_network
from sociolect.methods.cnn.epochs import LabelledSequences, train
from sociolect.methods.cnn.model import Model
from sociolect.methods.cnn.network import Network
from sociolect.methods.cnn.sequences import FIRST_WORD, TokenKeys, learn_vocabulary, read_tokens
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.cnn.vectors import Vectors, read_vectors
from sociolect.methods.devices import open_device, using
from sociolect.methods.ngram_method import NgramMethod
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.tracing import name_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary

_ANALYZERS = {
    "word": Analyzer("word", lowercase=False),
    "char": Analyzer("char", 2, 2, lowercase=False),
}

Pretrained = tuple[Vocabulary, Vectors]


class Cnn(NgramMethod):
    Settings = Settings
    extraction_settings = frozenset({"input"})
    uses_device = True

    def __init__(self, settings: Any, context: Context) -> None:
        super().__init__(settings, context)
        self.device = open_device(context.device)
        self.analyzers = {"tokens": _ANALYZERS[settings.input]}
        self.models: dict[str, Model] = {}
        self.epochs: dict[str, dict[str, int]] = {}

    def expected_seconds(self, characters: int, targets: int) -> float:
        """A rough estimate of one fit on this device."""
        return targets * seconds_per_network(self.settings, characters, self.device)

    def extract(self, authors: Authors) -> Features:
        return {"tokens": read_tokens(authors.texts, self.analyzers["tokens"])}

    def fit(self, features: Features, training: Training) -> None:
        self.fit_and_hold_out(features, np.arange(len(training)), training)

    def fit_and_hold_out(self, features: Features, owners: Integers, training: Training) -> Scores:
        """The validation authors and their excerpts give the held-out scores, with no refit."""
        tokens, seed = features["tokens"], self.context.seed
        of_authors = tokens[: len(training)]
        has_text = np.array([len(keys) > 0 for keys in of_authors], np.bool_)
        pretrained = self._read_pretrained(of_authors, training.texts)
        splits = validation.validation_authors(training.targets, training.groups, seed)
        self.models, self.top_features, self.epochs, held_out = {}, {"tokens": {}}, {}, {}
        for target, validating in zip(training.targets, splits, strict=True):
            learners = np.flatnonzero(target.known & has_text & ~validating)
            judges, rows = np.flatnonzero(validating), np.flatnonzero(validating[owners])
            with using(self.device):
                history = self._fit_target(
                    (tokens[learners], target.take(learners)),
                    (tokens[rows], target.take(judges)),
                    training.texts,
                    pretrained,
                )
            held_out[target.name] = np.full((len(owners), output_count(target), 1), np.nan)
            if len(judges):
                held_out[target.name][rows, :, 0] = validation.unflattered_scores(
                    history,
                    np.searchsorted(judges, owners[rows]),
                    target.take(judges),
                    training.groups[judges],
                    seed,
                )
        return held_out

    def _fit_target(
        self,
        learners: tuple[TokenKeys, Target],
        judges: tuple[TokenKeys, Target],
        texts: Sequence[str],
        pretrained: Pretrained | None,
    ) -> Floats:
        """Fit one network, and give its scores for the judges' texts after each epoch."""
        name, rng = learners[1].name, np.random.default_rng(self.context.seed)
        model = self.models[name] = self._untrained(*learners, pretrained, rng)
        learning, judging = (
            LabelledSequences(model.cut(tokens), target) for tokens, target in (learners, judges)
        )
        if len(np.unique(learning.target.values)) > 1:
            history = train(model, learning, judging, self.settings, self.context.seed)
            authors = len(judging.target.values)
            kept = validation.best_epoch(history[:, :authors], judging.target) + 1
            self.epochs[name] = {"run": len(history), "kept": kept, "validation_authors": authors}
            log.info("%s: keeping epoch %d of %d", name, kept, len(history))
        else:
            _answer_constantly(model.network, learning.target)
            history = model.score(judges[0])[None]
        effects = {name: model.effects(learning.sequences, rng)}
        analyzer = self.analyzers["tokens"]
        self.top_features["tokens"] |= linear.top_ngrams(effects, model.vocabulary, analyzer, texts)
        return history

    def _read_pretrained(self, tokens: TokenKeys, texts: Sequence[str]) -> Pretrained | None:
        """Read the file once, for every word that some target's vocabulary could have."""
        if not self.settings.vectors:
            return None
        candidates = learn_vocabulary(tokens, self.settings.min_df)
        words = name_ngrams(candidates.keys, texts, self.analyzers["tokens"])
        vectors = read_vectors(self.settings.vectors, words)
        log.info("%s has %d of %d words", self.settings.vectors, vectors.found.sum(), len(words))
        return candidates, vectors

    def _untrained(
        self,
        tokens: TokenKeys,
        target: Target,
        pretrained: Pretrained | None,
        rng: np.random.Generator,
    ) -> Model:
        vocabulary = learn_vocabulary(tokens, self.settings.min_df)
        dimensions = pretrained[1].values.shape[1] if pretrained else self.settings.dimensions
        rows = FIRST_WORD + len(vocabulary)
        network = Network.draw(self.settings, rows, dimensions, output_count(target), rng)
        if pretrained:
            candidates, (values, found) = pretrained
            columns = candidates.columns(vocabulary.keys)
            network.embedding.numpy()[FIRST_WORD:][found[columns]] = values[columns[found[columns]]]
        return Model(network.to(self.device), vocabulary, self.settings.length)

    def score(self, features: Features) -> Scores:
        tokens = features["tokens"]
        return {target: model.score(tokens)[..., None] for target, model in self.models.items()}

    def details(self) -> dict[str, Any]:
        return {"epochs": self.epochs}

    def state(self) -> State:
        models = {target: model.state() for target, model in self.models.items()}
        return super().state() | {"models": models, "epochs": self.epochs}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.models = {
            target: Model.restore(model, self.settings, self.device)
            for target, model in state["models"].items()
        }
        self.epochs = state["epochs"]


def _answer_constantly(network: Network, target: Target) -> None:
    """With one label or none there is nothing to tell apart: favour that label, if any."""
    network.output.zero_()
    if not target.is_numeric:
        network.output_bias.copy_(torch.tensor(np.log1p(target.class_sizes())))
    elif len(target.values):
        network.output_bias.fill_(target.values[0])
