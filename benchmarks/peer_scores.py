"""The peer's predictions on given splits, kept on disk because they take minutes."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC, LinearSVR

from sociolect.corpus import DOCUMENT_BREAK, Corpus

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "sociolect-benchmarks")


def cross_validated(corpus: Corpus, folds: np.ndarray) -> dict[str, np.ndarray]:
    """Each author's class index or number, from the peer trained on the other folds."""
    key = corpus.fingerprint().encode() + folds.astype(np.int64).tobytes()
    return kept_on_disk("peer", key, lambda: _predict(corpus, folds))


def kept_on_disk(system: str, key: bytes, work: Callable[[], dict]) -> dict[str, np.ndarray]:
    path = CACHE / f"{system}-{hashlib.sha256(key).hexdigest()[:24]}.npz"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, **work())
    return dict(np.load(path))


def _predict(corpus: Corpus, folds: np.ndarray) -> dict[str, np.ndarray]:
    # Counting once, with min_df and idf from each training fold, gives TfidfVectorizer's matrices.
    texts = [text.replace(DOCUMENT_BREAK, "\n") for text in corpus.texts()]
    counts = [
        CountVectorizer(analyzer=unit, ngram_range=lengths, min_df=2).fit_transform(texts)
        for unit, lengths in [("word", (1, 2)), ("char", (3, 5))]
    ]
    answers = {name: np.full(len(corpus), np.nan) for name in corpus.targets}
    for fold in np.unique(folds):
        train, views = folds != fold, []
        for view in counts:
            view = view[:, view[train].getnnz(axis=0) >= 2]
            views.append(TfidfTransformer(sublinear_tf=True).fit(view[train]).transform(view))
        rows = hstack(views, format="csr")
        for name, target in corpus.targets.items():
            model = (LinearSVR if target.is_numeric else LinearSVC)(random_state=0)
            model.fit(rows[train & target.known], target.values[train & target.known])
            answers[name][~train] = model.predict(rows[~train])
    return answers
