"""Whole processes, ours and the peers', in one run.

Usage: speed.py [default] [small] [start] [evaluate] [soa-lsa] [ensemble]
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import SOCIOLECT, Cost, compare, data, run
from pan_folders import copy_part

HERE = Path(__file__).parent
WITHOUT_TAGS = ["--set", "views=words,characters"]


def ours(method, train, test, *options):
    model = scratch / f"{method}.sociolect"
    return run(
        [*SOCIOLECT, "train", train, "-o", model, "--method", method, *options],
        [*SOCIOLECT, "predict", model, test, "-o", scratch / "ours.csv"],
    )


def peer(method, train, test, script="peers.py"):
    program, model = [sys.executable, HERE / script], scratch / "peer.model"
    return run(
        [*program, "train", method, train, model],
        [*program, "predict", model, test, scratch / "peer.csv"],
    )


def median(measure, repeats=3):
    costs = [measure() for _ in range(repeats)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def default():
    recipe = peer("ngram", english, most)
    stack = median(lambda: ours("stack", english, most))
    compare("stack: train on pan17/en, predict 2,400", stack, recipe)
    compare("ngram: the same", ours("ngram", english, most), recipe)
    compare("stack against fastText", stack, peer("", english, most, "fasttext_peer.py"))


def small():
    corpus = data("pan15/en")
    costs = (
        median(lambda: ours("stack", corpus, corpus)),
        median(lambda: peer("ngram", corpus, corpus)),
    )
    compare("stack: train and predict pan15/en", *costs)


def start():
    print(f"--help: {median(lambda: run([*SOCIOLECT, '--help']), 9)}")
    corpus = data("pan15/nl")
    warm = ours("stack", corpus, corpus)
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "cold")
    print(f"first compilation: {ours('stack', corpus, corpus).seconds - warm.seconds:.1f} s")
    del os.environ["NUMBA_CACHE_DIR"]


def evaluate():
    """The peer's folds are all alike and take minutes each, so one is timed and counted tenfold."""
    train, test = (
        copy_part(english, scratch / "in", 360, None),
        copy_part(english, scratch / "out", 0, 360),
    )
    fold = peer("ngram", train, test)
    cost = run([*SOCIOLECT, "evaluate", english, "--folds", "10"])
    compare("10-fold evaluate on pan17/en", cost, fold._replace(seconds=10 * fold.seconds))
    shutil.rmtree(train)


def soa_lsa():
    costs = (
        median(lambda: ours("soa-lsa", english, most)),
        median(lambda: peer("soa-lsa", english, most)),
    )
    compare("soa-lsa: train on pan17/en, predict 2,400", *costs)


def ensemble():
    costs = ours("ensemble", english, most, *WITHOUT_TAGS), peer("ensemble", english, most)
    compare("ensemble without tags: train on pan17/en, predict 2,400", *costs)


if __name__ == "__main__":
    parts = [default, small, start, evaluate, soa_lsa, ensemble]
    named = {part.__name__.replace("_", "-"): part for part in parts}
    with tempfile.TemporaryDirectory() as folder:
        scratch, english = Path(folder), data("pan17/en")
        most, few = (
            copy_part(english, scratch / "most", 0, 2400),
            copy_part(english, scratch / "few", 0, 60),
        )
        for method in "stack", "ngram", "soa-lsa", "ensemble":  # Fills the compile cache.
            ours(method, few, few, *(WITHOUT_TAGS if method == "ensemble" else []))
        for name in sys.argv[1:] or named:
            named[name]()
