"""Are the tests for confounds honest?

python benchmarks/confounds.py alarms    check's false alarms on permuted columns of real studies
python benchmarks/confounds.py coverage  how often its interval holds the true strength
python benchmarks/confounds.py gaps      evaluate --by on prompts that are dealt out at random
"""

import logging
import sys

import numpy as np
import polars as pl
from harness import data

import sociolect
from sociolect.analysis.audit.confounds import FAMILY_WISE_ERROR, named_confounds
from sociolect.analysis.audit.dependence import Dependence
from sociolect.corpus import Covariate, Target
from sociolect.stats.intervals import NORMAL, wilson

STUDIES = {
    "learners.csv": (["gender", "l1"], ["prompt"]),
    "parliament.csv": (["gender", "born", "party"], ["year"]),
}


def rate(hits: list[bool]) -> str:
    low, high = wilson(np.mean(hits), 1 / len(hits), NORMAL)
    return f"{np.mean(hits):.3f} ({low:.3f} to {high:.3f}) of {len(hits)}"


def alarms(draws: int = 300) -> None:
    """Dealing the authors' labels out anew is permuting the column, author by author."""
    generator = np.random.default_rng(0)
    for name, (targets, columns) in STUDIES.items():
        corpus, significant, found = (
            sociolect.read_corpus(data(f"studies/{name}"), targets=targets),
            [],
            [],
        )
        for _ in range(draws):
            order = generator.permutation(len(corpus))
            dealt = corpus.with_targets(one.take(order) for one in corpus.targets.values())
            tests = named_confounds(dealt, columns, np.arange(len(corpus)))
            significant.append(any(one.p <= FAMILY_WISE_ERROR for one in tests))
            found.append(any(list(one.findings(dealt)) for one in tests))
        print(f"{name}: any p below 0.05: {rate(significant)}; any finding: {rate(found)}")


def simulated(kind: str, lean: float, authors: int, generator: np.random.Generator) -> Dependence:
    hidden = generator.normal(size=authors)
    documents = 3 if kind == "varying class" else 1
    column = lean * hidden[:, None] + generator.normal(size=(authors, documents))
    label = Target("", tuple("abc"), np.digitize(hidden, [0.3, 1.1]) * 1.0)
    entries = Target("", tuple("pqrst"), np.digitize(column.ravel(), [-1, -0.3, 0.3, 1]) * 1.0)
    if "number" in kind:
        entries = Target("", (), column.ravel())
    if kind == "two numbers":
        label = Target("", (), hidden)
    owners = np.repeat(np.arange(authors), documents)
    covariate = Covariate(entries, owners, np.full(len(owners), 1 / documents), authors)
    return Dependence.of(Covariate.constant(label), covariate, np.arange(authors))


def coverage(draws: int = 100) -> None:
    """The truth is the mean strength of five samples of 20,000 authors."""
    generator = np.random.default_rng(0)
    for kind in "class", "varying class", "number", "two numbers":
        for lean in 0, 0.3, 1:
            large = (simulated(kind, lean, 20_000, generator) for _ in range(5))
            truth = lean and np.mean([one.strength().value for one in large])
            samples = (simulated(kind, lean, n, generator) for n in [100, 1000] * draws)
            hits = [low <= truth <= high for _, low, high in map(Dependence.strength, samples)]
            print(f"{kind}, strength {truth:.2f}: {rate(hits)}")


def gaps(draws: int = 20) -> None:
    """A gap may then come from chance alone, that of the training samples included."""
    essays, found = pl.read_csv(data("studies/learners.csv")).drop_nulls("l1"), []
    for seed in range(draws):
        authors = essays["author"].unique().sort().sample(300, seed=seed)
        some = essays.filter(pl.col("author").is_in(authors.implode())).with_columns(
            pl.col("text").str.slice(0, 400),
            prompt=(pl.int_range(pl.len()) % 4).shuffle(seed),
        )
        result = sociolect.evaluate(some, by="prompt", targets="l1", group="none", seed=seed)
        found.append(result.pooled().gaps())
    print(pl.concat(found).group_by("measure").agg(mean=pl.mean("value"), sd=pl.std("value")))
    print("any gap shown:", rate([one["better"].count() > 0 for one in found]))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {"alarms": alarms, "coverage": coverage, "gaps": gaps}
    for name in sys.argv[1:] or parts:
        parts[name]()
