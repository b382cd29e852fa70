"""Category counting against contentcoder, with the same dictionary and texts."""

import contextlib
import io
import os
import time
from importlib.resources import files

import numpy as np
from contentcoder.ContentCoder import ContentCoder
from harness import data

from sociolect._base.parallel import JOBS_VARIABLE, thread_count
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.features import CategoryCounter
from sociolect.io import read_corpus

DICTIONARY = str(files("sociolect.text") / "dictionaries" / "en.dic")


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def main():
    texts = [text.replace(DOCUMENT_BREAK, "\n") for text in read_corpus(data("pan15/en")).texts()]
    # Neither side is timed while it reads the dictionary, or loads its compiled code.
    counter = CategoryCounter(DICTIONARY, rates=False).fit([])
    counter.transform(["warm up"])
    with contextlib.redirect_stdout(io.StringIO()):
        peer = ContentCoder(DICTIONARY)
    results, peer_seconds = timed(lambda: [peer.Analyze(t, relativeFreq=False) for t in texts])
    for threads in sorted({1, thread_count()}):
        os.environ[JOBS_VARIABLE] = str(threads)
        counts, seconds = timed(counter.transform, texts)
        print(
            f"{counts[:, 0].sum():,.0f} words, threads {threads}: ours {seconds:.3f} s; "
            f"contentcoder {peer_seconds:.2f} s; {peer_seconds / seconds:.0f}x as fast"
        )
    names = peer.dict.catNames
    theirs = np.array([[result[name] for name in names] for result in results])
    difference = np.abs(counts[:, -len(names) :] - theirs).sum() / theirs.sum()
    print(f"The tokenizers differ on tweets: category counts differ by {difference:.1%}.")


if __name__ == "__main__":
    main()
