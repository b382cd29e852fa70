"""The one entry to both kinds of explanation."""

import difflib
from collections.abc import Sequence
from typing import Any

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.explanation.author import AuthorExplanation, explain_author
from sociolect.analysis.explanation.features import TOP_FEATURES
from sociolect.analysis.explanation.model import ModelExplanation, explain_model
from sociolect.corpus import Corpus
from sociolect.corpus.columns import split_target
from sociolect.io import read_corpus
from sociolect.profiler import Profiler

TOP_PASSAGES = 5


def explain(
    model: Profiler,
    corpus: Any = None,
    author: str | None = None,
    *,
    targets: Sequence[str] | str | None = None,
    top: int | None = None,
) -> ModelExplanation | AuthorExplanation:
    """The features that count most in a model, or the passages behind its answers for an author.

    Args:
        corpus: A Corpus, or anything that `read_corpus` takes. Its labels are not used.
        author: An id. It may be left out if the corpus has one author.
        targets: Explain only these.
        top: How many features to list for each class (12), or passages for each direction (5).
    """
    if top is not None and top < 1:
        raise SociolectError(f"{option('top')} cannot be {top}. Give a whole number from 1 up.")
    names = _chosen_targets(model, targets)
    if corpus is not None:
        one = _only(read_corpus(corpus, unlabelled=True), author)
        return explain_author(model, one, names, top or TOP_PASSAGES)
    if author is not None:
        raise SociolectError(
            f"There is no corpus in which to find the author {author!r}. Give it after the model: "
            f"sociolect explain MODEL CORPUS {option('author')}."
        )
    return explain_model(model, names, top or TOP_FEATURES)


def _chosen_targets(model: Profiler, targets: Sequence[str] | str | None) -> list[str]:
    wanted = [targets] if isinstance(targets, str) else targets or []
    names = list(dict.fromkeys(split_target(name)[0] for name in wanted))
    if unknown := [name for name in names if name not in model.targets]:
        raise SociolectError(
            f"The model has no target {listing(unknown)}. Choose from: {listing(model.targets)}."
        )
    return names or list(model.targets)


def _only(corpus: Corpus, author: str | None) -> Corpus:
    if author is None:
        if len(corpus) == 1:
            return corpus
        raise SociolectError(
            f"{corpus.name} has {counted(len(corpus), 'author')} ({listing(corpus.authors, 3)}). "
            f"Choose one with {option('author')}, or leave out the corpus to explain the model."
        )
    author = str(author).strip()
    if author not in corpus.authors:
        close = difflib.get_close_matches(author, corpus.authors[:20_000], n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise SociolectError(
            f"{corpus.name} has no author {author!r}.{hint} Give one of its ids with "
            f"{option('author')}: {listing(corpus.authors, 3)}."
        )
    return corpus.take([corpus.authors.index(author)])
