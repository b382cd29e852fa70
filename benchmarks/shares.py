"""The error and coverage of `shares` on skewed samples of unseen authors, and another genre.

Usage: python benchmarks/shares.py [MODELS]
"""

import logging
import sys

import numpy as np
from harness import data

import sociolect
from sociolect.analysis.population.census import shares_by_model

SAMPLE, UNSEEN, SAMPLES_PER_SHARE = 500, 1200, 30


def estimate(model, unseen, samples):
    """Each sample's share of men, low, high, and counted share. Authors are scored only once."""
    estimates = model.estimate(unseen)
    chances = estimates.answers["gender"].estimates
    target = model.models["en"].targets["gender"]
    results = []
    for rows in samples:
        familiar = rows[~estimates.unfamiliar[rows]]
        found = shares_by_model(target, chances[familiar], unseen.sizes[familiar], len(familiar))
        results.append([*found.intervals()[1], chances[rows].argmax(axis=1).mean()])
    for rows, result in ((samples[0], results[0]), (samples[-1], results[-1])):
        public = sociolect.shares(model, unseen.take(np.sort(rows))).row(1)[2:]
        np.testing.assert_allclose(public, result[:3], atol=1e-5)
    return np.array(results).T


def main(models):
    logging.disable(logging.WARNING)
    corpus = sociolect.read_corpus(data("pan17/en"), targets=["gender"])
    truth = np.repeat(np.arange(1, 10) / 10, SAMPLES_PER_SHARE)
    figures = []
    for seed in range(models):
        random = np.random.default_rng(seed)
        unseen, training = (
            corpus.take(np.sort(rows))
            for rows in np.split(random.permutation(len(corpus)), [UNSEEN])
        )
        model = sociolect.Profiler(seed=seed, group="none").fit(training)
        women, men = (np.flatnonzero(unseen.targets["gender"].values == one) for one in (0, 1))
        samples = [
            np.append(random.permutation(men)[:count], random.permutation(women)[: SAMPLE - count])
            for count in np.rint(truth * SAMPLE).astype(int)
        ]
        share, low, high, counted = estimate(model, unseen, samples)
        covered = (low <= truth) & (truth <= high)
        figures.append(100 * np.mean([abs(share - truth), covered, abs(counted - truth)], axis=1))
        report(f"model {seed}", *figures[-1])
    report(f"{models} models of {len(training):,} authors", *np.mean(figures, axis=0))

    reviews = sociolect.read_corpus(data("pan14/reviews"), targets=["gender"])
    labelled = reviews.take(np.sort(random.permutation(len(reviews))[:200]))
    print(f"pan14/reviews: truly {reviews.targets['gender'].values.mean():.3f} men")
    for name, labels in ("no labels", None), ("200 labels", labelled):
        answer = sociolect.shares(model, reviews, labels=labels).row(1)[2:]
        shown = "cannot tell" if answer[0] is None else "{:.3f} ({:.3f} to {:.3f})".format(*answer)
        print(f"  {name}: {shown}")


def report(what, error, coverage, counting):
    print(
        f"{what}: {error:.1f} points off (counting: {counting:.1f}), {coverage:.0f}% covered",
        flush=True,
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
