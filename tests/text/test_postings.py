import numpy as np
import pytest
from scipy.sparse import random_array

from sociolect._base.lanes import LANES, lane_rows
from sociolect._base.parallel import JOBS_VARIABLE
from sociolect._base.tiles import TiledMatrix
from sociolect.solvers.products import column_sums, row_sums
from sociolect.text.ngrams import postings
from sociolect.text.ngrams.counting import Analyzer, count_ngrams
from sociolect.text.ngrams.postings import Ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.texts import Texts

ANALYZERS = {"words": Analyzer("word"), "pairs": Analyzer("word", 2, 2), "signs": Analyzer("char")}


def assert_same_products(tiled, matrix):
    generator = np.random.default_rng(0)
    of_rows, of_columns = (lane_rows(n, generator.random((n, LANES))) for n in matrix.shape)
    assert tiled.shape == matrix.shape
    for ours, theirs in [
        (column_sums(tiled, of_rows), matrix.T @ of_rows),
        (column_sums(tiled, of_rows, presence=True), matrix.sign().T @ of_rows),
        (row_sums(tiled, of_columns), matrix @ of_columns),
        (row_sums(tiled, of_columns, squared=True), matrix.power(2) @ of_columns),
    ]:
        np.testing.assert_allclose(ours, theirs, rtol=6e-4)


@pytest.mark.parametrize("height", [1, 4096, 9000])
def test_any_part_of_a_tiled_matrix_has_the_products_of_that_part(height):
    generator = np.random.default_rng(height)
    matrix = random_array((height, 300), density=0.02, format="csr", dtype="f", rng=generator)
    tiled = TiledMatrix.of(matrix)
    for kept in 1, 0.7, 0.5, 0:
        rows, columns = (generator.permutation(n)[: int(n * kept)] for n in matrix.shape)
        tiled, matrix = tiled.split([rows])[0].take_columns(columns), matrix[rows][:, columns]
        assert_same_products(tiled, matrix)


def made_up_texts(count):
    generator = np.random.default_rng(0)
    return [" ".join(f"w{n}" for n in generator.zipf(1.3, row % 30)) for row in range(count)]


@pytest.mark.parametrize("most_entries", [5000, 1 << 24])
def test_postings_hold_the_roots_of_the_counts(most_entries, monkeypatch):
    monkeypatch.setattr(postings, "_MOST_ENTRIES", most_entries)
    texts, rows = made_up_texts(5000), np.arange(4999, 100, -3)
    ngrams = Ngrams(Texts.of(texts), ANALYZERS)
    for name, bags in count_ngrams(texts, ANALYZERS).items():
        vocabulary = Vocabulary.learn(bags, min_df=2)
        keys, matrices = ngrams.postings(name, np.split(np.arange(5000), [4500]))
        assert np.array_equal(keys, vocabulary.keys)
        for roots, own in zip(matrices, [bags[:4500], bags[4500:]], strict=True):
            assert_same_products(roots, vocabulary.matrix(own).sqrt())
        part = ngrams[rows][np.arange(5, 900)]
        _, (roots,) = part.postings(name, [np.arange(895)])
        assert_same_products(roots, vocabulary.matrix(bags[rows[5:900]]).sqrt())


def test_rows_that_an_analyzer_of_the_same_scan_did_not_need_are_counted_when_asked_for():
    ngrams, rows = Ngrams(Texts.of(made_up_texts(300)), ANALYZERS), np.arange(100, 300)
    ngrams.postings("words", [np.arange(150)])
    keys, (roots,) = ngrams.postings("pairs", [rows])
    assert_same_products(roots, ngrams[rows].counts("pairs", Vocabulary(keys)).matrix().sqrt())


def test_the_tiles_do_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr(postings, "_MOST_ENTRIES", 5000)
    found = []
    for jobs in "1", "3":
        monkeypatch.setenv(JOBS_VARIABLE, jobs)
        _, (roots,) = Ngrams(Texts.of(made_up_texts(3000)), ANALYZERS).postings(
            "pairs", [np.arange(3000)]
        )
        found.append(row_sums(roots, lane_rows(roots.shape[1]) + 1))
    assert np.array_equal(*found)
