"""The tuned rival: ridge regression on tf-idf of word 1-2-grams and character 3-5-grams.

Its scores are those of scikit-learn's `TfidfVectorizer` and `RidgeCV`, from Gram matrices, which is
many times faster on timelines. Leave-one-out is out of reach for very many authors, so a tenth of
them then chooses the penalty.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfTransformer

from sociolect._base.lanes import LANES, lane_rows
from sociolect._base.tiles import TiledMatrix
from sociolect.corpus import Target
from sociolect.solvers import ridge
from sociolect.text.ngrams.counting import Analyzer, count_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary

PENALTIES = np.geomspace(0.1, 100, 7, dtype=np.float32)
ANALYZERS = {"words": Analyzer("regex-word", 1, 2), "characters": Analyzer("char", 3, 5)}
MOST_FOR_LEAVE_ONE_OUT = 5000


def scores(texts: list[str], targets: list[Target], tested: list[str]) -> dict[str, np.ndarray]:
    """For each target, tested texts × classes, or one column for a number."""
    views = []
    for bags in count_ngrams(texts + tested, ANALYZERS).values():
        counts = Vocabulary.learn(bags[: len(texts)], min_df=2).matrix(bags)
        tfidf = TfidfTransformer(sublinear_tf=True).fit(counts[: len(texts)])
        views.append(csr_array(tfidf.transform(counts, copy=False)))
    rows = hstack(views, format="csr")
    if len(texts) > MOST_FOR_LEAVE_ONE_OUT:
        return {t.name: by_validation(rows[: len(texts)], t, rows[len(texts) :]) for t in targets}
    gram = gram_matrix(rows, len(texts))
    return {target.name: by_leave_one_out(gram, target) for target in targets}


def gram_matrix(rows: csr_array, authors: int) -> np.ndarray:
    frequent = np.bincount(rows.indices, minlength=rows.shape[1]) > rows.shape[0] / 25
    dense, sparse = rows[:, frequent].toarray(), rows[:, ~frequent]
    return dense @ dense[:authors].T + (sparse @ sparse[:authors].T).toarray()


def by_leave_one_out(gram: np.ndarray, target: Target) -> np.ndarray:
    known, labels = np.flatnonzero(target.known), target.columns()[target.known].astype("f")
    centred = gram[:, known] - gram[np.ix_(known, known)].mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    # The intercept is a constant feature so large that the penalty does not touch it.
    values, vectors = eigh(centred[known] + 1, driver="evd")
    values[np.abs(vectors.sum(axis=0)).argmax()] = np.inf
    along, squares, fits = vectors.T @ labels, np.square(vectors), []
    for penalty in PENALTIES:
        duals = vectors @ (along / (values + penalty)[:, None])
        fits.append((np.square(duals.T / (squares @ (1 / (values + penalty)))).sum(), duals))
    return centred[len(target.values) :] @ min(fits, key=lambda fit: fit[0])[1] + labels.mean(0)


def by_validation(rows: csr_array, target: Target, tested: csr_array) -> np.ndarray:
    """Rows have the length √2 and the solver's have 1, which halves the penalty."""
    columns, labels = TiledMatrix.of(rows), np.nan_to_num(target.columns())
    alike, width = lane_rows(rows.shape[1]) + 1, labels.shape[1]

    def solve(penalties: np.ndarray, inside: np.ndarray) -> ridge.Fit:
        outputs = np.arange(LANES) % width
        lanes = np.resize(np.repeat(penalties / 2, width), LANES)
        tables = labels[:, outputs], inside[:, None] + 0 * lanes, lanes + 0 * inside[:, None]
        return ridge.solve(columns, alike, *(lane_rows(len(labels), t) for t in tables), steps=30)

    judges, errors = target.known & (np.arange(len(labels)) >= 0.9 * len(labels)), {}
    for start in range(0, len(PENALTIES), LANES // width):
        penalties = PENALTIES[start : start + LANES // width]
        fit = solve(penalties, target.known & ~judges)
        for penalty, at in zip(penalties, range(0, LANES, width), strict=False):
            said = (fit.sums + fit.biases)[judges, at : at + width]
            errors[penalty] = np.square(said - labels[judges]).sum()
    fit = solve(np.array([min(errors, key=errors.get)]), target.known)
    said = (tested @ fit.weights) * ridge.unit_scales(TiledMatrix.of(tested), alike) + fit.biases
    return said[:, :width]
