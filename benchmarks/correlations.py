"""`correlate`: its false discoveries, its choice of phrases, and its speed beside a plain script.

Name the parts to run: errors, confound, phrases, speed. With shuffled labels every finding is
false, so the false discovery rate is the share of draws with any finding.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import SOCIOLECT, compare, data, run
from scipy.stats import binomtest, false_discovery_control

import sociolect
from sociolect.analysis.correlation import IS_FINDING, phrases
from sociolect.corpus import Covariate
from sociolect.stats.association import Regressions

DRAWS = 200
TARGETS = [
    ("studies/worry.csv", "gender"),
    ("studies/worry.csv", "age:number"),
    ("studies/learners.csv", "l1"),
    ("studies/japanese.csv", "gender"),
    ("pan17/en", "gender"),
]

# DLATK's recipe: phrases of up to three words that pass a PMI filter, r, and Benjamini-Hochberg.
PEER = """
import sys, numpy as np, pandas as pd
from scipy import sparse, stats
from sklearn.feature_extraction.text import CountVectorizer
authors = pd.read_csv(sys.argv[1]).groupby("author").agg({"text": " ".join, "gender": "first"})
counter = CountVectorizer(token_pattern=r"[\\w']+|[^\\w\\s]", ngram_range=(1, 3), min_df=0.01)
counts, n = counter.fit_transform(authors["text"]), len(authors)
names, totals = counter.get_feature_names_out(), np.asarray(counts.sum(axis=0)).ravel()
is_word = np.array([" " not in name for name in names])
share = dict(zip(names, totals / totals[is_word].sum()))
pmi = [np.log2(share[g] / np.prod([share[w] for w in g.split()])) for g in names]
kept = is_word | (np.array(pmi) >= 3 * np.array([name.count(" ") for name in names]))
rates = sparse.diags(1 / np.asarray(counts[:, is_word].sum(axis=1)).ravel()) @ counts[:, kept]
y = stats.zscore((authors["gender"] == "female").to_numpy() * 1.0)
mean, square = (np.asarray(one.mean(axis=0)).ravel() for one in (rates, rates.power(2)))
r = rates.T @ y / n / np.sqrt(square - mean**2)
p = 2 * stats.t.sf(np.abs(r) * np.sqrt((n - 2) / (1 - r**2)), n - 2)
table = {"feature": names[kept], "r": r, "p": p, "q": stats.false_discovery_control(p)}
pd.DataFrame(table).to_csv(sys.argv[2])
"""


def has_finding(model: Regressions, columns: np.ndarray) -> bool:
    p = np.concatenate([model.on(column).p for column in columns.T])
    return bool(false_discovery_control(p[~np.isnan(p)]).min() < 0.05)


def rate(alarms: list[bool]) -> str:
    low, high = binomtest(sum(alarms), len(alarms)).proportion_ci()
    return f"{sum(alarms)} of {len(alarms)} draws have a finding ({low:.1%} to {high:.1%})"


def errors() -> None:
    for name, target in TARGETS:
        study = sociolect.correlate(data(name), target, group="none").study
        authors, rng = len(study.corpus), np.random.default_rng(0)
        model = Regressions(study.features[0].values, np.zeros((authors, 1)), np.arange(authors))
        labels = study.outcome.without_empty_classes().columns()
        labels = labels[:, :1] if labels.shape[1] == 2 else labels
        alarms = [has_finding(model, rng.permutation(labels)) for _ in range(DRAWS)]
        print(
            f"{name}, {target}, {len(study.features[0].names):,} features: {rate(alarms)}",
            flush=True,
        )


def confound() -> None:
    """A made-up label that depends on the prompts that an author answered, and on nothing else."""
    study = sociolect.correlate(data("studies/learners.csv"), "l1", "prompt", group="none").study
    prompts, rng = Covariate.of(study.corpus, "prompt").columns(), np.random.default_rng(0)
    for title, controls in ("no control", prompts[:, :1] * 0), ("--control prompt", prompts):
        model = Regressions(study.features[0].values, controls, np.arange(len(prompts)))
        chances = (prompts @ rng.uniform(0.1, 0.9, prompts.shape[1]) for _ in range(DRAWS))
        alarms = [has_finding(model, rng.binomial(1, one)[:, None] * 1.0) for one in chances]
        print(f"studies/learners.csv, {title}: {rate(alarms)}", flush=True)


def choice_of_phrases() -> None:
    """A lower NPMI finds more phrases, but more that repeat a word, and costs the words power."""
    usual = phrases.LEAST_NPMI
    for name, target in dict(TARGETS).items():
        corpus = sociolect.read_corpus(data(name), targets=target)
        for phrases.LEAST_NPMI in 2, 0.5, 0.35, 0.2:
            table = sociolect.correlate(corpus, target, group="none")
            found = table.filter(IS_FINDING, pl.col("class").is_null() | (pl.col("r") > 0))
            print(
                f"{name}, {target}, NPMI {phrases.LEAST_NPMI}: {table['feature'].n_unique():,} "
                f"features, {found.height} findings, {found['repeats'].count()} of them repeats"
            )
    phrases.LEAST_NPMI = usual


def speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        posts, out = Path(folder, "posts.csv"), Path(folder, "out.csv")
        corpus = sociolect.read_corpus(data("pan17/en"), targets="gender")
        genders = pl.DataFrame({"author": corpus.authors, "gender": corpus.column("gender")})
        corpus.documents.select("author", "text").join(genders, "author").write_csv(posts)
        ours = run([*SOCIOLECT, "correlate", posts, "--target", "gender", "-o", out])
        compare("pan17/en", ours, run([sys.executable, "-c", PEER, posts, out]))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {"speed": speed, "errors": errors, "confound": confound, "phrases": choice_of_phrases}
    for part in sys.argv[1:] or parts:
        parts[part]()
