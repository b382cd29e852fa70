"""The accuracy of `sociolect lexicon` beside the default's, and what its file reveals.

`measured` is the command's own membership AUC. `attacked` is that of the finished file, for its
training authors against others whom the command never saw.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import data

import sociolect
from sociolect.analysis.lexicon.membership import placements, suspicions
from sociolect.text.lexicons.reading import load_weighted_lexicon

TARGETS = {
    "studies/worry.csv": ["gender", "age:number"],
    "studies/chat.csv": ["gender", "age:number"],
    "studies/learners.csv": ["gender"],
    "studies/parliament.csv": ["gender", "born:number"],
    "studies/japanese.csv": ["gender"],
    "pan15/en": ["gender"],
    "pan17/en": ["gender", "variety"],
    "pan17/es": ["variety"],
    "pan17/ar": ["variety"],
    "pan14/reviews": ["gender"],
    "blogs": ["age:number"],
}


def attacked(path: Path, corpus, inside, outside) -> float:
    rows = np.sort(np.append(inside, outside))
    own = corpus.take(rows)
    (target,), scores = own.targets.values(), load_weighted_lexicon(path).scores(own.texts())[0]
    labels = np.diff(target.columns()) if len(target.classes) == 2 else target.columns()
    is_member = np.isin(rows, inside)
    return placements(suspicions(scores, labels), is_member)[is_member].mean(axis=0).max()


def main(path: Path) -> None:
    for name in sys.argv[1:] or TARGETS:
        for target in TARGETS[name]:
            corpus = sociolect.read_corpus(data(name), targets=target)
            (labels,) = corpus.targets.values()
            order = np.random.default_rng(0).permutation(
                np.flatnonzero(labels.known & (corpus.sizes > 0))
            )
            for count in 100, len(order) * 3 // 4:
                inside, outside = order[:count], order[count : count + max(count, 500)]
                result = sociolect.lexicon(corpus.take(np.sort(inside)), target, path, group="none")
                ours, default = result.scores["value"][-2:]
                print(
                    f"{name} {target}, {count} authors, {result.words} words: {ours:.3f} (default "
                    f"{default:.3f}); measured {result.membership.value:.3f}, attacked "
                    f"{attacked(path, corpus, inside, outside):.3f}",
                    flush=True,
                )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "lexicon.csv"))
