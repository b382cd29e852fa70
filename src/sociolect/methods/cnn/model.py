"""One target's network, from an author's tokens to the author's score."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import log_softmax

from sociolect._base.arrays import Floats, Floats32
from sociolect.methods.base import State
from sociolect.methods.cnn.network import Batch, Network
from sociolect.methods.cnn.sequences import FIRST_WORD, Sequences, TokenKeys
from sociolect.methods.cnn.settings import Settings
from sociolect.text.ngrams.vocabulary import Vocabulary

_SEQUENCES_FOR_EFFECTS, _EFFECTS_AT_A_TIME = 1024, 256


@dataclass(frozen=True)
class Model:
    network: Network
    vocabulary: Vocabulary
    length: int

    @property
    def is_numeric(self) -> bool:
        return len(self.network.output_bias) == 1

    def cut(self, tokens: TokenKeys) -> Sequences:
        return Sequences.cut(tokens, self.vocabulary, self.length)

    def score(self, tokens: TokenKeys) -> Floats:
        sequences = self.cut(tokens)
        return self.average(self.predict(sequences), sequences)

    def predict(self, sequences: Sequences) -> Floats:
        """Each sequence's log probabilities, or its number."""
        outputs = self.network.predict(sequences)
        return outputs if self.is_numeric else log_softmax(outputs, axis=1)

    def average(self, predictions: NDArray, sequences: Sequences) -> Floats:
        """Each text's mean number, or the logarithms of its mean probabilities."""
        _, firsts, counts = np.unique(sequences.owners, return_index=True, return_counts=True)
        if self.is_numeric:
            return np.add.reduceat(predictions, firsts) / counts[:, None]
        return np.logaddexp.reduceat(predictions, firsts) - np.log(counts)[:, None]

    @torch.enable_grad()
    def effects(self, sequences: Sequences, rng: np.random.Generator) -> Floats32:
        """Vocabulary × outputs: a word's part in the output for a typical sequence.

        Given the maxima, the network is linear in the vectors, so vector times gradient is a
        word's exact part. A class's part is taken relative to the mean of the classes.
        """
        network = self.network
        effects = np.zeros((len(network.embedding), len(network.output_bias)), np.float32)
        sample = rng.permutation(len(sequences))[:_SEQUENCES_FOR_EFFECTS]
        for start in range(0, len(sample), _EFFECTS_AT_A_TIME):
            padded = sequences.padded(sample[start : start + _EFFECTS_AT_A_TIME])
            words, places = Batch.of(padded, network.device)
            vectors = network.embedding[words].requires_grad_()
            totals = network.forward(vectors, places).sum(dim=0) / len(sample)
            totals = totals if self.is_numeric else totals - totals.mean()
            for output, total in enumerate(totals):
                (gradient,) = torch.autograd.grad(total, vectors, retain_graph=True)
                parts = (gradient * vectors).sum(dim=1)
                effects[words.numpy(force=True), output] += parts.numpy(force=True)
        return effects[FIRST_WORD:]

    def state(self) -> State:
        return {"network": self.network.state(), "keys": self.vocabulary.keys}

    @classmethod
    def restore(cls, state: State, settings: Settings, device: torch.device) -> "Model":
        vocabulary = Vocabulary(state["keys"])
        network = Network.restore(state["network"], settings, FIRST_WORD + len(vocabulary))
        return cls(network.to(device), vocabulary, settings.length)
