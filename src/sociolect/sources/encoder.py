"""A frozen pretrained encoder as a source: an author's columns are the mean state of the tokens."""

import re
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32
from sociolect._base.progress import log, track
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.methods.source import ColumnGroup, Source
from sociolect.sources.encoder_files import HUB, EncoderFiles, locate

if TYPE_CHECKING:
    from sociolect.sources.network import Network

# Later layers add next to nothing to the blend; see benchmarks/encoders.py.
LAYERS = 3
# Of one author. With more text than this, the n-grams need no help.
MOST_CHARACTERS = 4000

# A document, or up to 1,000 characters of it that end with a word if they can.
_INSIDE = f"[^{DOCUMENT_BREAK}]"
_PASSAGE = re.compile(rf"\S{_INSIDE}{{0,999}}(?<=\S)(?!\S)|\S{{1,1000}}")
_SECONDS_TO_ESTIMATE, _SECONDS_WORTH_A_NOTE = 3, 30

# Windows of about one length, each with the rows of the texts that have it.
_Batch = list[tuple[NDArray, list[int]]]


class EncoderSource(Source):
    kind = "encoder"
    uses_device = True

    def __init__(
        self,
        name: str,
        files: EncoderFiles,
        layers: int = LAYERS,
        most_characters: int = MOST_CHARACTERS,
        device: str = "auto",
        beside: Path | None = None,
    ) -> None:
        if not files.place.startswith(HUB):
            files = files._replace(place=str(locate(files, beside)))
        self.name, self.files, self.device = name, files, device
        self.layers, self.most_characters = layers, most_characters
        self.groups = [ColumnGroup("", (), self._network().width)]

    def _network(self) -> "Network":
        """It is no attribute, so a worker that is only given the columns needs no encoder."""
        folder = locate(self.files)
        from sociolect.sources.network import load_network

        return load_network(folder, self.files.sha256, self.layers, self.device)

    def columns(self, texts: Sequence[str]) -> Floats32:
        """Equal passages are encoded once, so an excerpt of an author's posts costs nothing."""
        network, users = self._network(), defaultdict(list)
        for row, text in enumerate(texts):
            for passage in self._passages(text):
                users[passage].append(row)
        rows = list(users.values())
        numbered = network.tokenizer.windows(list(users))
        windows = [(window, rows[number]) for number, window in numbered]
        lengths = np.array([len(window) for window, _ in windows])
        batches = [[windows[one] for one in own.tolist()] for own in network.batches(lengths)]
        sums, tokens = np.zeros((len(texts), network.width), np.float32), np.zeros(len(texts), "f")
        for batch in self._with_progress(batches, network):
            states = network.sums([window for window, _ in batch])
            for (window, own), state in zip(batch, states, strict=True):
                for row in own:
                    sums[row] += state
                    tokens[row] += len(window)
        return np.divide(sums, np.maximum(tokens, 1)[:, None], out=sums)

    def _passages(self, text: str) -> Iterator[str]:
        """A sample from all over a long text. Their content picks them, so excerpts share them."""
        room = self.most_characters
        for passage in sorted(_PASSAGE.findall(text), key=lambda one: zlib.crc32(one.encode())):
            yield passage
            if (room := room - len(passage)) <= 0:
                return

    def _with_progress(self, batches: list[_Batch], network: "Network") -> Iterator[_Batch]:
        """In random order, so that the first seconds tell how long all will take."""
        order = np.random.default_rng(0).permutation(len(batches)).tolist()
        start, is_estimated = time.monotonic(), False
        for done, place in enumerate(track(order, f"Encoding with {self.name}"), 1):
            yield batches[place]
            if not is_estimated and (seconds := time.monotonic() - start) > _SECONDS_TO_ESTIMATE:
                is_estimated, seconds = True, seconds * len(batches) / done
                if seconds > _SECONDS_WORTH_A_NOTE:
                    log.warning(
                        f"Encoding these texts with {self.name} takes about "
                        f"{max(1, round(seconds / 60)):,} min on {network.device}."
                    )
