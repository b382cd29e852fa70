"""One person filed as several authors: labels that work like a signature, and text that agrees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect.corpus import DOCUMENT_BREAK, Corpus
from sociolect.links.letters import take
from sociolect.links.pairs import NO_PAIRS, Pairs, extent, group_sizes, pairs_within
from sociolect.text.ngrams.counting import Analyzer, count_ngrams
from sociolect.text.ngrams.tfidf import Tfidf

# Equal labels mean a class, not a person, if a large part of the corpus has them, or if they are
# few labels and many authors have them.
FEWEST_LABELS, MANY_LABELS = 3, 5
FEW_TWINS, LARGEST_PART = 6, 0.11
# The text is compared on a sample of bounded size, so the cost does not grow with the corpus.
SAMPLE_AUTHORS, SAMPLE_PER_SIGNATURE = 400, 10
SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS = 200, 10_000
# How often the most similar writer must have an author's labels: at all, and against chance.
LEAST_AGREEMENT, TIMES_CHANCE, SIGNIFICANCE = 0.4, 3, 1e-3


class SamePerson(NamedTuple):
    """The linked pairs; how often an author's nearest neighbour has their labels; and by chance."""

    pairs: Pairs
    agreement: float = 0.0
    chance: float = 0.0

    def evidence(self) -> str:
        return (
            f"{extent(self.pairs)} seem to be one person per group: they have the very same "
            f"labels, as has the most similar writer for {self.agreement:.0%} of them "
            f"({self.chance:.0%} by chance)."
        )


def same_person(corpora: Sequence[Corpus]) -> SamePerson:
    """Find the links. Rows count through the corpora, one after another."""
    signatures = _signatures(_label_codes(corpora))
    if group_sizes(signatures).max(initial=0) < 2:
        return SamePerson(NO_PAIRS)
    usable = np.concatenate([(corpus.sizes > 0) | (corpus.rates is not None) for corpus in corpora])
    rows = _sample(signatures, np.flatnonzero(usable))
    twins = group_sizes(signatures[rows]) - 1
    if not twins.any():
        return SamePerson(NO_PAIRS)
    parts = take(corpora, rows)
    similarity = _similarity(parts)
    np.fill_diagonal(similarity, -np.inf)
    agrees = signatures[rows[similarity.argmax(axis=1)]] == signatures[rows]
    # The nearest neighbour writes the same language, so chance is a draw from that language.
    languages = np.array([language or "" for part in parts for language in part.languages])
    chances = np.minimum(1, twins / np.maximum(1, group_sizes(languages) - 1))
    agreement, chance = agrees[twins > 0].mean(), chances[twins > 0].mean()
    # Neighbours are often mutual, so two agreements count as one observation.
    p_value = scipy.special.pdtrc(max(0, agrees.sum() // 2 - 1), chances.sum() / 2)
    if agreement < max(LEAST_AGREEMENT, TIMES_CHANCE * chance) or p_value > SIGNIFICANCE:
        return SamePerson(NO_PAIRS)
    return SamePerson(pairs_within(signatures), float(agreement), float(chance))


def _label_codes(corpora: Sequence[Corpus]) -> Integers:
    """A row per author and a column per label, numbered by first appearance; 0 where missing."""
    authors = sum(map(len, corpora))
    if min(len(corpus.label_names) for corpus in corpora) < FEWEST_LABELS:
        return np.zeros((authors, 0), np.int64)
    tables = [
        pl.DataFrame(
            corpus.label_rows(),
            schema=dict.fromkeys(corpus.label_names, pl.String),
            orient="row",
        )
        for corpus in corpora
    ]
    labels = pl.concat(tables, how="diagonal")
    first_row = pl.col("ROW").min()
    codes = labels.with_row_index("ROW", offset=1).select(
        (first_row.over(name) * pl.col(name).is_not_null()).alias(name) for name in labels.columns
    )
    # A column that only renames another is no further label.
    return np.column_stack(
        list({column.tobytes(): column for column in codes.to_numpy().T}.values())
    )


def _signatures(codes: Integers) -> Integers:
    """A number that authors share only if their labels are equal and single a person out.

    Where equal rows arise by chance or from a few broad classes, rows that differ in just one
    label are at least as common as equal ones. Where people are filed repeatedly, they are rare.
    """
    alone = -1 - np.arange(len(codes))
    codes = codes[:, (codes != codes[:1]).any(axis=0)]
    if codes.shape[1] < FEWEST_LABELS:
        return alone
    mix = np.random.default_rng(0).integers(1 << 63, size=codes.shape[1], dtype=np.uint64)
    terms = codes.astype(np.uint64) * mix
    keys = terms.sum(axis=1)
    equal = group_sizes(keys)
    nearly_equal = sum(group_sizes(keys - term) - equal for term in terms.T)
    # Sources may have different labels, so each set of known labels is judged on its own.
    kind = np.unique((codes > 0) @ mix, return_inverse=True)[1]
    authors, labels = group_sizes(kind), np.count_nonzero(codes, axis=1)
    twins = np.bincount(kind, equal - 1)[kind] / authors
    telling = (
        (twins > 2 * np.bincount(kind, nearly_equal)[kind] / authors)
        & (twins <= LARGEST_PART * authors)
        & (labels >= np.where(twins <= FEW_TWINS, FEWEST_LABELS, MANY_LABELS))
    )
    return np.where(telling, np.unique(keys, return_inverse=True)[1], alone)


def _sample(signatures: Integers, rows: Integers) -> Integers:
    """Some of the rows: first a few of each repeated signature, then others as rivals."""
    frame = pl.DataFrame({"row": rows, "signature": signatures[rows]})
    chosen = (
        frame.filter(pl.int_range(pl.len()).shuffle(0).over("signature") < SAMPLE_PER_SIGNATURE)
        .sort(pl.len().over("signature") == 1, "signature", "row")
        .head(SAMPLE_AUTHORS)
    )
    return np.sort(chosen["row"].to_numpy())


def _similarity(parts: Sequence[Corpus]) -> NDArray[np.floating]:
    """The cosine between each two authors, by character n-grams or else by their rates."""
    if rates := [part.rates for part in parts if part.rates is not None]:
        standard = pl.concat(rates, how="diagonal_relaxed").select(
            ((pl.all() - pl.all().mean()) / pl.all().std()).fill_nan(0).fill_null(0)
        )
        rows = standard.to_numpy()
        rows = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows @ rows.T
    texts = [text for part in parts for text in _excerpts(part)]
    bags = count_ngrams(texts, {"text": Analyzer("char", 4, 4, lowercase=False)})["text"]
    _, weights = Tfidf.learn(bags, min_df=2, sublinear=True)
    return (weights @ weights.T).toarray()


def _excerpts(corpus: Corpus) -> list[str]:
    text = pl.col("text").head(SAMPLE_DOCUMENTS).str.head(SAMPLE_CHARACTERS)
    excerpts = corpus.documents.group_by("author", maintain_order=True).agg(
        text.str.join(DOCUMENT_BREAK).str.head(SAMPLE_CHARACTERS)
    )
    return excerpts["text"].to_list()
