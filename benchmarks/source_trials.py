"""What the benchmarks of sources share: columns cached on disk, and scores of one split."""

import hashlib
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import data

import sociolect
from sociolect.analysis.evaluation.testing import train_and_predict
from sociolect.methods.source import Source
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.recipe import Recipe
from sociolect.stats.intervals import Bootstrap
from sociolect.stats.measures import formulas_of

CACHE = Path(tempfile.gettempdir(), "sociolect-benchmarks")
CACHE.mkdir(mode=0o700, exist_ok=True)
_TEXTS_IN_A_FILE = 400


class Cached(Source):
    """Encoding takes minutes, so a run that is stopped goes on from where it was."""

    def __init__(self, source: Source, name: str) -> None:
        self.source, self.name, self.groups = source, name, source.groups

    def columns(self, texts):
        parts = []
        for start in range(0, len(texts), _TEXTS_IN_A_FILE):
            own = list(texts[start : start + _TEXTS_IN_A_FILE])
            path = CACHE / f"{hashlib.sha256(repr([self.name, own]).encode()).hexdigest()}.npy"
            if not path.exists():
                np.save(path, self.source.columns(own))
            parts.append(np.load(path))
        return np.vstack(parts)


def study(name: str, targets: list[str], authors: int | None = None) -> Dataset:
    """The first authors. Their ids are hashes, so these are a random part."""
    corpus = sociolect.read_corpus(data(f"studies/{name}.csv"), targets=targets)
    corpus = corpus.take(np.flatnonzero(corpus.sizes > 0)[:authors])
    return Dataset.of(corpus, np.arange(len(corpus)), seed=0)


def scores(dataset: Dataset, sources: list[Source], splits) -> dict[tuple[str, str], float]:
    """By target and measure, the mean over the splits into training and tested authors."""
    dataset = replace(dataset, _extracted={})  # Two sources may have one name.
    recipe, found = Recipe.of("stack", None, 0, "auto", sources), {}
    for inside, outside in splits:
        (predictions,), _ = train_and_predict(
            dataset.take(inside), [dataset.take(outside)], recipe, None
        )
        answers = [one.take(np.arange(len(outside))) for one in predictions.targets.values()]
        only = "AUC", "correlation", "calibration error", "interval coverage"
        bootstrap = Bootstrap(outside, coarse=True)
        for key, formula in formulas_of(answers, only).items():
            found.setdefault(key, []).append(formula.interval(bootstrap).value)
            if key[1] == "calibration error":  # What true probabilities would show on so few.
                found.setdefault((f"{key[0]} by chance", key[1]), []).append(formula.baseline)
    return {key: float(np.mean(np.nan_to_num(values))) for key, values in found.items()}


def five_folds(dataset: Dataset):
    folds = np.random.default_rng(0).permutation(len(dataset)) % 5
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(5)]


def shown(found: dict[tuple[str, str], float], *measures: str) -> str:
    pairs = ((target, value) for (target, name), value in found.items() if name in measures)
    return "  ".join(f"{target} {value:.3f}" for target, value in pairs)
