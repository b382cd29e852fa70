"""What a model, a lexicon, an encoder and noise add to `stack`, with few labels and with all.

    sources.py [worry|chat [alone|model|encoder|both|lexicons|noise]...]

With few labels, the figures are means over random draws, each tested on the other authors.
With all of AUTHORS, they are of five folds. This downloads an encoder.
"""

import logging
import sys

import numpy as np
import polars as pl
from encoders import ENGLISH, IN_ENGLISH, encoder
from harness import data
from source_trials import CACHE, five_folds, scores, shown, study

import sociolect
from sociolect.profiler.sources import sources_for
from sociolect.sources.lexicon import LexiconSource
from sociolect.text.lexicons.common_words import common_words
from sociolect.text.lexicons.weighted import WeightedLexicon

DRAWS = {100: 12, 500: 4}
AUTHORS, NOISES = {"worry": 1200, "chat": 800}, 4


def model_of_other_genres():
    """Gender from tweets, blogs and reviews, and age from the blogs."""
    path, tables = CACHE / "other-genres.sociolect", []
    for name in [] if path.exists() else ["blogs", "pan17/en", "pan14/reviews"]:
        targets = ["gender", "age:number"] if name == "blogs" else ["gender"]
        corpus = sociolect.read_corpus(data(name), targets=targets)
        labels = {key: target.labels() for key, target in corpus.targets.items()}
        posts = [text[:20_000].split("\x1e") for text in corpus.texts()]
        table = pl.DataFrame({"author": [name + one for one in corpus.authors], "text": posts})
        tables.append(table.hstack(pl.DataFrame(labels)).with_columns(genre=pl.lit(name)))
    if tables:
        everyone = pl.concat(tables, how="diagonal").explode("text")
        sociolect.train(everyone, path, targets=["gender", "age:number"], group="none", lang="en")
    return path


def noise(words: list[str], seed: int) -> LexiconSource:
    """Random weights, which give each word about the same sway."""
    weights = np.random.default_rng(seed).normal(size=len(words)) * np.arange(len(words)) ** 0.5
    rows = np.arange(len(words))
    lexicon = WeightedLexicon(words, ["noise"], rows, 0 * rows, weights, np.zeros(1))
    return LexiconSource("noise", lexicon)


def main(name: str, *wanted: str) -> None:
    lexicons = [data(f"studies/lexicon-{one}.csv") for one in ("gender", "age")]
    model, *lexicons = sources_for(["stack"], [model_of_other_genres(), *lexicons], "auto")
    dataset, frozen = study(name, IN_ENGLISH[name], AUTHORS[name]), encoder(ENGLISH)
    words, chance = common_words(dataset.texts, 2000), np.random.default_rng(0)
    splits = {
        count: [np.split(chance.permutation(len(dataset)), [count]) for _ in range(draws)]
        for count, draws in DRAWS.items()
    } | {"all": five_folds(dataset)}
    choices = {
        "alone": [],
        "both": [model, frozen],
        "encoder": [frozen],
        "model": [model],
        "lexicons": lexicons,
    }
    for label in wanted or [*choices, "noise"]:
        for count, own in splits.items():
            if label == "noise":
                each = [scores(dataset, [noise(words, n)], own[n::NOISES]) for n in range(NOISES)]
                sizes = [len(own[n::NOISES]) for n in range(NOISES)]
                found = {k: np.average([one[k] for one in each], weights=sizes) for k in each[0]}
            else:
                found = scores(dataset, choices[label], own)
            honesty = shown(found, "calibration error", "interval coverage")
            print(
                f"{name}, {label}, {count} labels: {shown(found, 'AUC', 'correlation')};  error of "
                f"calibration, or coverage: {honesty}",
                flush=True,
            )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for arguments in [sys.argv[1:]] if sys.argv[1:] else [[name] for name in IN_ENGLISH]:
        main(*arguments)
