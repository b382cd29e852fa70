"""The CNN on a held-out fifth of each PAN 2017 training set, beside the paper's test scores.

Name rows to run only those: python benchmarks/reproduce_cnn.py en ar-char
"""

import argparse
import logging
import resource
import time
from typing import NamedTuple

import numpy as np
from harness import data, in_fresh_process, megabytes


class Row(NamedTuple):
    corpus: str
    input: str
    lengths: dict[str, int]  # the paper's choice for each target
    paper: str  # gender / variety / joint


ROWS = {
    "en": Row("pan17/en", "word", {"gender": 200, "variety": 200}, ".7821 / .8392 / .6567"),
    "es": Row("pan17/es", "word", {"gender": 300, "variety": 200}, ".7700 / .9450 / .7279"),
    "ar": Row("pan17/ar", "word", {"gender": 50, "variety": 300}, ".6819 / .7950 / .5694"),
    "ar-char": Row("pan17/ar", "char", {"gender": 300, "variety": 300}, "lower than with words"),
}


def measure(name: str, settings: dict[str, str], device: str) -> str:
    import sociolect
    from sociolect.stats.folds import assign_folds

    logging.basicConfig(format="  %(message)s")
    logging.getLogger("sociolect").setLevel(logging.INFO)
    row = ROWS[name]
    corpus = sociolect.read_corpus(data(row.corpus))
    folds = assign_folds(list(corpus.targets.values()), np.arange(len(corpus)), 5, seed=0)
    train, test = corpus.take(np.flatnonzero(folds != 0)), corpus.take(np.flatnonzero(folds == 0))
    right, seconds = {}, 0.0
    for length in dict.fromkeys(row.lengths.values()):
        targets = [target for target, chosen in row.lengths.items() if chosen == length]
        chosen = {"input": row.input, "length": length, **settings}
        start = time.perf_counter()
        model = sociolect.Profiler("cnn", settings=chosen, group="none", device=device)
        model.fit(train.with_targets(train.targets[target] for target in targets))
        seconds += time.perf_counter() - start
        predictions = model.predict(test)
        for target in targets:
            right[target] = predictions[target].to_numpy() == test.targets[target].labels()
    hits = right["gender"], right["variety"], right["gender"] & right["variety"]
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return (
        f"cnn {name}: gender / variety / joint {' / '.join(f'{one.mean():.4f}' for one in hits)} "
        f"on {len(test)} authors (paper: {row.paper}); trained on {len(train)} in {seconds:.0f} s "
        f"({seconds * len(corpus) / len(train):.0f} s if scaled to all {len(corpus)}); "
        f"peak {peak:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no row {', '.join(sorted(unknown))}; choose from {', '.join(ROWS)}")
    settings = dict(pair.partition("=")[::2] for pair in arguments.set)
    for name in arguments.rows or ROWS:
        # A process for each row, so that its peak memory is its own.
        print(in_fresh_process(measure, name, settings, arguments.device), flush=True)


if __name__ == "__main__":
    main()
