"""`soa-lsa`, and `ensemble` without tags, against the same steps in plain scikit-learn.

Each side trains on a corpus and predicts it, as whole processes. Ours also refits for its
calibration, which the peers lack.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import SOCIOLECT, compare, data, run

PEERS = [sys.executable, Path(__file__).with_name("published_peers.py")]
OPTIONS = {"soa-lsa": [], "ensemble": ["--set", "views=words,characters"]}
# The labels that the peers read.
TARGETS = {"pan15": ["gender", "age"], "pan17": ["gender", "variety"]}


def ours(method, corpus, folder):
    targets = [word for name in TARGETS[corpus.parent.name] for word in ("--target", name)]
    model = folder / "model.sociolect"
    return run(
        [*SOCIOLECT, "train", corpus, "-o", model, "--method", method, *targets, *OPTIONS[method]],
        [*SOCIOLECT, "predict", model, corpus, "-o", folder / "ours.csv"],
    )


def peer(method, corpus, folder):
    model = folder / "model.pickle"
    return run(
        [*PEERS, "train", method, corpus, model],
        [*PEERS, "predict", model, corpus, folder / "peer.csv"],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", nargs="?", choices=list(OPTIONS), help="by default, both")
    parser.add_argument("--corpus", default="pan17/en", choices=["pan17/en", "pan15/en"])
    arguments = parser.parse_args()
    corpus = data(arguments.corpus)
    with tempfile.TemporaryDirectory() as name:
        for method in [arguments.method] if arguments.method else OPTIONS:
            ours(method, data("pan15/en"), Path(name))  # compiles the kernels, once per install
            costs = (side(method, corpus, Path(name)) for side in (ours, peer))
            compare(f"{method} on {arguments.corpus}, train and predict", *costs)


if __name__ == "__main__":
    main()
