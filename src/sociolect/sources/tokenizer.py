"""Passages as the windows of token ids that an encoder reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray

Window = NDArray[np.int32]

# The library's record of a token is far larger than its id.
_PASSAGES_AT_A_TIME = 1024


class Tokenizer:
    def __init__(self, file: Path, longest_window: int) -> None:
        self._library = tokenizers.Tokenizer.from_file(str(file))
        self._library.no_padding()
        self._library.no_truncation()
        self._library.encode_special_tokens = True  # An author's "<s>" is text.
        trial = self._library.encode("a")
        text = [place for place, mark in enumerate(trial.special_tokens_mask) if not mark]
        self._opening, self._closing = trial.ids[: text[0]], trial.ids[text[-1] + 1 :]
        self._room = longest_window - len(self._opening) - len(self._closing)
        # It has the highest id, which a network with a smaller vocabulary refuses.
        self.trial_window = np.array([*trial.ids, self._library.get_vocab_size() - 1], np.int32)

    def windows(self, passages: Sequence[str]) -> Iterator[tuple[int, Window]]:
        """Each passage's number with its tokens, in as many equal windows as they need."""
        for start in range(0, len(passages), _PASSAGES_AT_A_TIME):
            batch = list(passages[start : start + _PASSAGES_AT_A_TIME])
            encoded = self._library.encode_batch_fast(batch, add_special_tokens=False)
            for number, ids in enumerate((one.ids for one in encoded), start):
                for windows_left in range(-(-len(ids) // self._room), 0, -1):
                    size = -(-len(ids) // windows_left)
                    yield number, np.array(self._opening + ids[:size] + self._closing, np.int32)
                    ids = ids[size:]
