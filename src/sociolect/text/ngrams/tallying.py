"""Counts of the n-grams that a model knows. Their columns serve in place of a table of keys."""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.kernels import kernel
from sociolect._base.sparse import SparseRows
from sociolect.text.ngrams.counting import Analyzer, Keys, keys_by_length
from sociolect.text.ngrams.streams import BREAK_SYMBOL, Block
from sociolect.text.ngrams.vocabulary import Numbers, Vocabulary


def count_known(block: Block, analyzer: Analyzer, vocabulary: Vocabulary) -> SparseRows:
    """What `vocabulary.rows` makes of `count_ngrams`, in half the time."""
    stream = analyzer.stream(block)
    numbers = np.empty((analyzer.high - analyzer.low + 1, len(stream.symbols)), np.uint32)
    for own, keys in zip(numbers, keys_by_length(stream, analyzer), strict=True):
        vocabulary.number(keys, out=own)
    running = np.zeros(len(vocabulary) + 1, np.uint32)
    last_document = np.zeros(len(running) * analyzer.once_per_document, np.uint32)
    columns, counts = np.empty(numbers.size + 1, np.uint32), np.empty(numbers.size, np.float32)
    bounds = np.zeros(len(stream.bounds), np.uint64)
    written = running, last_document, columns, counts, bounds
    _tally(stream.symbols, stream.bounds, numbers, analyzer.low, *written)
    used = slice(bounds[-1])
    return SparseRows(bounds[:-1], bounds[1:], columns[used], counts[used], len(vocabulary))


@kernel
def _tally(
    symbols: Keys,
    symbol_bounds: Integers,
    numbers: Numbers,
    low: int,
    running: Numbers,
    last_document: Numbers,
    columns: Numbers,
    counts: Floats32,
    bounds: NDArray[np.uint64],
) -> None:
    """Each number is written down, but kept only if it is new, so no branch is guessed wrong."""
    used, document = np.uint64(0), np.uint32(0)
    for row in range(len(bounds) - 1):
        start = symbol_bounds[row]
        running[0] = 1  # Unknown n-grams are never new.
        for longer in range(len(numbers)):
            end = max(symbol_bounds[row + 1] - low - longer + 1, start)
            own, firsts = numbers[longer, start:end], symbols[start:end]
            document += 1
            for place in range(len(own)):
                number = own[place]
                count = running[number]
                columns[used] = number
                used += np.uint64(count == 0)
                if len(last_document):
                    running[number] = count + (last_document[number] != document)
                    last_document[number] = document
                    document += firsts[place] == BREAK_SYMBOL
                else:
                    running[number] = count + 1
        for entry in range(bounds[row], used):
            number = columns[entry]
            columns[entry], counts[entry] = number - 1, np.int32(running[number])
            running[number] = 0
        bounds[row + 1] = used
