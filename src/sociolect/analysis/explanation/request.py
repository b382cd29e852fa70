"""The one entry to both kinds of explanation."""

import difflib
from collections.abc import Sequence

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.explanation.author import AuthorExplanation, NamedHypotheses, explain_author
from sociolect.analysis.explanation.features import TOP_FEATURES
from sociolect.analysis.explanation.model import ModelExplanation, explain_model
from sociolect.corpus import Corpus
from sociolect.corpus.columns import split_target
from sociolect.corpus.labels.spelling import normalise_label
from sociolect.profiler import Profiler

TOP_PASSAGES = 5


def explain(
    model: Profiler,
    corpus: Corpus | None,
    author: object,
    targets: list[str],
    top: int | None,
    hypothesis: object,
    against: Sequence[object],
) -> ModelExplanation | AuthorExplanation:
    names = _chosen_targets(model, targets)
    if corpus is None:
        return explain_model(model, names, top or TOP_FEATURES)
    named = None
    if hypothesis is not None:
        names = [_target_with(model, names, hypothesis)]
        named = _hypotheses(names[0], model.targets[names[0]], hypothesis, against)
    return explain_author(model, _only(corpus, author), names, top or TOP_PASSAGES, named)


def _chosen_targets(model: Profiler, targets: list[str]) -> list[str]:
    names = list(dict.fromkeys(split_target(name)[0] for name in targets))
    if unknown := [name for name in names if name not in model.targets]:
        raise SociolectError(
            f"The model has no target {listing(unknown)}. Choose from: {listing(model.targets)}."
        )
    return names or list(model.targets)


def _target_with(model: Profiler, names: list[str], hypothesis: object) -> str:
    """The one target that has this class."""
    classes = {name: model.targets[name] for name in names if model.targets[name]}
    if not classes:
        raise SociolectError(
            f"{option('hypothesis')} names a class, and there are only numbers: {listing(names)}. "
            f"Leave it out, or train on bands of the number with {option('maps')}."
        )
    having = [name for name, own in classes.items() if _spelled(name, own, hypothesis)]
    if not having:
        raise _unknown_class(hypothesis, classes)
    if len(having) > 1:
        raise SociolectError(
            f"{str(hypothesis)!r} is a class of {listing(having)}. Say which with "
            f"{option('targets', having[0])}."
        )
    return having[0]


def _hypotheses(
    target: str, classes: tuple[str, ...], hypothesis: object, against: Sequence[object]
) -> NamedHypotheses:
    spelled = []
    for given in hypothesis, *against:
        if (name := _spelled(target, classes, given)) is None:
            raise _unknown_class(given, {target: classes})
        spelled.append(name)
    if spelled[0] in spelled[1:]:
        raise SociolectError(
            f"{spelled[0]!r} is on both sides, and the two hypotheses must exclude each other. "
            f"Take it out of {option('against')}."
        )
    return NamedHypotheses(spelled[0], spelled[1:])


def _spelled(target: str, classes: tuple[str, ...], given: object) -> str | None:
    """The class as the model spells it."""
    spellings = str(given), normalise_label(target, str(given))
    return next((name for name in spellings if name in classes), None)


def _unknown_class(given: object, classes: dict[str, tuple[str, ...]]) -> SociolectError:
    known = [name for own in classes.values() for name in own]
    close = difflib.get_close_matches(str(given).lower(), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    if "," in str(given):
        hint = f" Give one class at a time; {option('against')} takes several."
    choices = "; ".join(f"{listing(own)} ({name})" for name, own in classes.items())
    return SociolectError(f"The model has no class {str(given)!r}.{hint} Choose from: {choices}.")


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
