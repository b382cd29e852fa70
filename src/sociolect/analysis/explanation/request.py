"""The one entry to both kinds of explanation."""

import difflib

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.explanation.author import AuthorExplanation, explain_author
from sociolect.analysis.explanation.features import TOP_FEATURES
from sociolect.analysis.explanation.model import ModelExplanation, explain_model
from sociolect.corpus import Corpus
from sociolect.corpus.columns import split_target
from sociolect.profiler import Profiler

TOP_PASSAGES = 5


def explain(
    model: Profiler, corpus: Corpus | None, author: object, targets: list[str], top: int | None
) -> ModelExplanation | AuthorExplanation:
    names = _chosen_targets(model, targets)
    if corpus is None:
        return explain_model(model, names, top or TOP_FEATURES)
    return explain_author(model, _only(corpus, author), names, top or TOP_PASSAGES)


def _chosen_targets(model: Profiler, targets: list[str]) -> list[str]:
    names = list(dict.fromkeys(split_target(name)[0] for name in targets))
    if unknown := [name for name in names if name not in model.targets]:
        raise SociolectError(
            f"The model has no target {listing(unknown)}. Choose from: {listing(model.targets)}."
        )
    return names or list(model.targets)


def _only(corpus: Corpus, author: object) -> Corpus:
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
