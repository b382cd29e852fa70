"""Whether a case's interval, verbal scale and validation mean what its page says.

A model is trained on some authors. All the others then give many texts of one length, among which
the true worth of a ratio is counted: how much more often the model gives about that ratio under
the one hypothesis than under the other. That count is noisy itself, which can only lower coverage.

    python benchmarks/ratios.py [DRAWS]
"""

import logging
import random
import sys
from collections.abc import Iterator

import numpy as np
import polars as pl
from masking import drawn

import sociolect
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.methods.base import Authors
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.stats.evidence.hypotheses import HeldOutRatios, Hypotheses, Ratios, ratios_at_length
from sociolect.stats.evidence.interval import ratio_interval
from sociolect.stats.evidence.validation import Validation

# The corpus, its target, the training authors, and the length of the new texts.
CASES = [
    ("pan17/en", "variety", 240, 150),
    ("pan17/en", "variety", 900, 150),
    ("pan17/en", "variety", 600, 600),
    ("pan17/es", "variety", 500, 300),
    ("studies/worry.csv", "gender", 150, 300),
    ("studies/worry.csv", "gender", 800, 300),
]
NEW_CHARACTERS, NEAR, FEWEST_NEAR = 3_000_000, 0.12, 12
RATIOS = np.arange(-2.25, 2.3, 0.25)


def new_text(documents: list[str], length: int, chance: random.Random) -> str:
    """Whole posts, or a stretch of one long document."""
    posts = chance.sample(documents, len(documents))
    if len(posts[0]) > 2 * length:
        start = posts[0].find(" ", chance.randrange(len(posts[0]) - length)) + 1
        return posts[0][start : start + length].rpartition(" ")[0] or posts[0]
    ends = np.cumsum([len(post) + 1 for post in posts])
    return DOCUMENT_BREAK.join(sorted(posts[: np.abs(ends - length).argmin() + 1]))


def trial(
    corpus: sociolect.Corpus, authors: int, length: int, seed: int
) -> tuple[FittedTarget, np.ndarray, np.ndarray]:
    """The fitted target, and the likelihoods and classes of texts by other authors."""
    chance, chosen = random.Random(seed), np.random.default_rng(seed).permutation(len(corpus))
    trained, new = (corpus.take(np.sort(part)) for part in np.split(chosen, [authors]))
    (model,) = sociolect.Profiler(group="none", seed=seed).fit(trained).models.values()
    (name, target), each = *model.targets.items(), -(-NEW_CHARACTERS // length // len(new))
    documents = [text.split(DOCUMENT_BREAK) for text in new.texts()]
    texts = [new_text(own, length, chance) for own in documents for _ in range(each)]
    sizes = np.array([len(text) - text.count(DOCUMENT_BREAK) for text in texts])
    raw = model.score_authors(Authors(texts), sizes)
    likelihoods = model.estimate(raw)[name] / target.calibration.guess()
    labels = np.repeat(new.targets[name].values, each).astype(int)
    return target, likelihoods[~raw.unfamiliar], labels[~raw.unfamiliar]


def checks(
    target: FittedTarget, likelihoods: np.ndarray, labels: np.ndarray, length: int
) -> Iterator[tuple[str, float]]:
    """For each class against the next, and against all the others."""
    classes, support = np.arange(len(target.classes)), target.calibration.support
    pairs = [Hypotheses(one, np.array([(one + 1) % len(classes)])) for one in classes]
    rests = [Hypotheses(one, np.delete(classes, one)) for one in classes]
    for hypotheses in pairs + rests if len(classes) > 2 else pairs[:1]:
        samples = ratios_at_length(target.held_out, hypotheses, support, length)
        ratios, sides = hypotheses.log10_ratios(likelihoods, support), []
        for own in np.array([hypotheses.first]), hypotheses.others:
            rows = np.isin(labels, own)
            numbers = np.searchsorted(own, labels[rows])
            sides.append(Ratios.of(ratios[rows], np.ones(rows.sum()), numbers, len(own), 1))
        stated, true = Validation.of(samples), Validation.of(HeldOutRatios(*sides, length, length))
        yield "Cllr inside", stated.cllr.low <= true.cllr.value <= stated.cllr.high
        yield "Cllr not worse", true.cllr.value <= stated.cllr.high
        for rate, found in zip(stated.misleading, true.misleading, strict=True):
            yield "rate inside", rate.low <= found.value <= rate.high
            yield "rate not worse", found.value <= rate.high
        for ratio in RATIOS:
            near = [side.weights[np.abs(side.ratios - ratio) < NEAR] for side in sides]
            if sum(map(len, near)) >= 100 and min(map(len, near)) >= FEWEST_NEAR:
                worth = np.log10(near[0].sum() / near[1].sum())
                low, high = ratio_interval(samples, ratio)
                yield "ratio inside", low <= worth <= high
                yield "width", high - low
                cautious = np.clip(np.clip(0, low, high), *stated.bounds)
                if abs(cautious) >= np.log10(2):
                    yield "verbal step true", worth / cautious >= 1


def main() -> None:
    logging.disable(logging.WARNING)
    for name, target, authors, length in CASES:
        corpus = sociolect.read_corpus(drawn(name, target, 10_000), targets=[target])
        # The interval's constants were chosen on seeds below 100, and without pan17/es.
        seeds = range(100, 100 + int(sys.argv[1] if sys.argv[1:] else 20))
        rows = [row for s in seeds for row in checks(*trial(corpus, authors, length, s), length)]
        table = pl.DataFrame(rows, {"check": pl.String, "value": pl.Float64}, orient="row")
        found = table.group_by("check").agg(pl.mean("value"), pl.len()).sort("check").rows()
        print(f"{name}, {authors} authors, {length} characters")
        print("  " + "; ".join(f"{what} {mean:.3f} of {n}" for what, mean, n in found), flush=True)


if __name__ == "__main__":
    main()
