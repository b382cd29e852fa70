"""Each hand-written solver against the library's, on the job that it does here, on one core.

A solver stays only while it is at least twice as fast.
"""

import os

os.environ |= {"SOCIOLECT_JOBS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import argparse
import time
from functools import partial
from unittest.mock import patch

import numpy as np
from harness import data
from scipy.sparse import diags_array
from scipy.stats import zscore
from sklearn.decomposition import TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import RFE, SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC, NuSVC

import sociolect
from sociolect._base.arrays import one_hot
from sociolect._base.lanes import LANES, lane_rows
from sociolect._base.sparse import ScaledRows, SparseRows
from sociolect._base.tiles import TiledMatrix
from sociolect.features import CategoryCounter, NgramVectorizer
from sociolect.methods.base import Authors, Context, Training
from sociolect.methods.ensemble import voters
from sociolect.methods.ensemble.method import Ensemble
from sociolect.methods.outputs import label_columns
from sociolect.solvers import rankings, ridge
from sociolect.solvers.discriminant import Discriminant
from sociolect.solvers.dual_descent import fit_sparse_logistic, fit_sparse_svms
from sociolect.solvers.linear_svm import fit_dense_svms
from sociolect.solvers.nu_svm import NuSvm
from sociolect.solvers.projection import project
from sociolect.solvers.svd import principal_axes
from sociolect.stats.levels import as_levels
from sociolect.text.ngrams.chi_square import LazyTfidf
from sociolect.text.ngrams.tfidf import learn_idf, weigh


def seconds(work):
    """The least processor time of as many runs as fill a second."""
    times = []
    while sum(times) < 1:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare(job, ours, library, theirs):
    ours()  # Loads the compiled code.
    mine, peer = seconds(ours), seconds(theirs)
    print(f"| {job} | {mine:.4f} s | {library} | {peer:.4f} s | {peer / mine:.1f}x |", flush=True)


def tfidf(counts):
    rows = SparseRows.of(counts.copy())
    return weigh(rows, learn_idf(rows)).matrix()


def on_ngrams(corpus):
    texts, targets = corpus.texts(), list(corpus.targets.values())
    classes, signs = [target.values for target in targets], label_columns(targets)
    vectorizer = NgramVectorizer("char", (3, 5), min_df=2)
    counts = vectorizer.fit_transform(texts)
    compare(
        "tf-idf of `ngram`",
        lambda: tfidf(counts),
        "TfidfTransformer",
        lambda: TfidfTransformer().fit_transform(counts),
    )
    rows = tfidf(counts)
    compare(
        "sparse SVMs of `ngram`",
        lambda: fit_sparse_svms([ScaledRows.of(rows)], signs, c=1, seed=0, tolerance=0.01),
        "LinearSVC",
        lambda: [LinearSVC().fit(rows, one) for one in classes],
    )
    inside = np.flatnonzero(np.arange(len(texts)) % 5)

    def our_selection():
        fold = SparseRows.of(counts).take(inside)
        weighed = LazyTfidf([fold], learn_idf(fold, min_df=2))
        chosen = (weighed.best_columns(one[inside], 5000, vectorizer.keys_) for one in classes)
        return list(map(weighed.matrix, chosen))

    def their_selection():
        weighed = TfidfTransformer().fit_transform(counts[inside])
        return [SelectKBest(chi2, k=5000).fit_transform(weighed, one[inside]) for one in classes]

    compare("tf-idf and chi-square of `ensemble`", our_selection, "SelectKBest", their_selection)
    words = tfidf(NgramVectorizer("regex-word", (1, 3), min_df=2).fit_transform(texts))
    logistic = LogisticRegression(solver="liblinear", dual=True, tol=1e-3)  # Its faster solver.
    compare(
        "logistic regressions of `ensemble`",
        lambda: fit_sparse_logistic([ScaledRows.of(words)], signs, c=1, seed=0, tolerance=1e-3),
        "LogisticRegression",
        lambda: [logistic.fit(words, one) for one in signs.T],
    )


def on_weak_penalties(corpus):
    """Where dual descent gives way, on all the regressions of one fit of `ensemble`."""
    texts, rows = corpus.texts(), np.arange(len(corpus))
    method = Ensemble(Ensemble.Settings(), Context(language="en"))
    training = Training(list(corpus.targets.values()), texts, rows, 0 * rows, 0 * rows)
    with patch.object(voters, "fit_logistic", wraps=voters.fit_logistic) as solver:
        method.fit(method.extract(Authors(texts)), training)
    problems = [call.args[:2] for call in solver.call_args_list]

    def ours(c):
        for matrix, signs in problems:
            fit_sparse_logistic([ScaledRows.of(matrix)], signs, c, seed=0, tolerance=1e-3)

    def theirs(c):
        for matrix, signs in problems:
            for one in signs.T:
                LogisticRegression(C=c, solver="liblinear").fit(matrix.astype(float), one)

    for c in 10, 30, 100:
        compare(f"dual descent at c={c}", partial(ours, c), "LIBLINEAR", partial(theirs, c))


def on_words(corpus):
    counts = NgramVectorizer(min_df=2).fit_transform(corpus.texts())
    random, variety = np.random.default_rng(0), corpus.targets["variety"].values
    signs = np.resize(label_columns(list(corpus.targets.values())).T, (LANES, len(corpus))).T
    importance = lane_rows(counts.shape[1], random.uniform(0.1, 2, (counts.shape[1], LANES)))
    included, roots = random.random(signs.shape) < 0.8, counts.sqrt()
    tables = [lane_rows(len(corpus), one) for one in (signs, included, 0.15 + 0 * signs)]

    def their_ridge():
        for lane, inside in enumerate(included.T):
            rows = normalize(roots[inside] @ diags_array(np.sqrt(importance[:, lane])))
            Ridge(0.15, solver="sparse_cg", max_iter=16).fit(rows, signs[inside, lane])

    compare(
        "16 ridge regressions of `stack`",
        lambda: ridge.solve(TiledMatrix.of(roots), importance, *tables, steps=16),
        "Ridge",
        their_ridge,
    )
    rows = tfidf(counts)
    compare(
        "SVD of `soa-lsa`",
        lambda: rows @ principal_axes(rows, 100, seed=0),
        "TruncatedSVD",
        lambda: TruncatedSVD(100, random_state=0).fit_transform(rows),
    )
    axes = principal_axes(rows, 100, seed=0)
    compare(
        "projection of `soa-lsa`",
        lambda: project(SparseRows.of(rows), axes),
        "SciPy",
        lambda: rows @ axes,
    )
    concepts = normalize(rows @ axes).astype(float)
    compare(
        "dense SVMs of `soa-lsa`",
        lambda: fit_dense_svms(concepts, 2 * one_hot(variety, 6) - 1, c=10),
        "LinearSVC",
        lambda: LinearSVC(C=10, dual=False).fit(concepts, variety),
    )


def on_rates(corpus):
    rates = CategoryCounter().fit_transform(corpus.texts())
    rows = zscore(rates[:, rates.std(axis=0) > 0])
    age = corpus.targets["age"].values.astype(int)
    levels = as_levels(corpus.targets["open"])[0].values.astype(int)
    folds = np.arange(len(rows)) % 3 == np.arange(3)[:, None]
    compare(
        "RFE of `liwc`",
        lambda: rankings.by_elimination(rows, age),
        "RFE(LinearSVC)",
        lambda: RFE(LinearSVC(dual=False), n_features_to_select=1).fit(rows, age),
    )

    def held_out(model):
        return lambda: [model.fit(rows[~one], levels[~one]).predict(rows[one]) for one in folds]

    compare(
        "ν-SVM, a candidate of the search",
        lambda: NuSvm.held_out(rows, levels, folds, 0.01),
        "NuSVC",
        held_out(NuSVC(nu=0.01, gamma="auto")),
    )
    compare(
        "LDA, a candidate of the search",
        lambda: Discriminant.held_out(rows, levels, folds),
        "LinearDiscriminantAnalysis",
        held_out(LinearDiscriminantAnalysis()),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="use each Nth author of pan17/en")
    every = parser.parse_args().every
    tweets = sociolect.read_corpus(data("pan17/en"))
    tweets = tweets.take(np.arange(0, len(tweets), every))
    print("| job | ours | library | theirs | ratio |\n|---|---|---|---|---|")
    on_ngrams(tweets)
    on_weak_penalties(sociolect.read_corpus(data("pan14/reviews")))
    on_words(tweets)
    on_rates(sociolect.read_corpus(data("pan15/en")))


if __name__ == "__main__":
    main()
