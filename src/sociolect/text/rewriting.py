"""Texts rewritten as arrays of code points, many at a time and on all cores."""

from collections.abc import Callable, Sequence

from sociolect._base.parallel import thread_map
from sociolect.text.ngrams.counting import PIECE_SIZE, pieces, runs
from sociolect.text.ngrams.streams import Block
from sociolect.text.scanner import Points


def rewrite_texts(texts: Sequence[str], rewrite: Callable[[Block], list[str]]) -> list[str]:
    """`rewrite` gives a new text for each one of a block. It gets a very long text in pieces."""

    def of_run(run: Sequence[str]) -> list[str]:
        if len(run[0]) > PIECE_SIZE:
            return ["".join(rewrite(Block([piece]))[0] for piece in pieces(run[0]))]
        return rewrite(Block(run))

    return [text for run in thread_map(of_run, list(runs(texts))) for text in run]


def text_of(points: Points) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")
