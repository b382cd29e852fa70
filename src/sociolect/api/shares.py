from collections.abc import Sequence
from typing import Any, Unpack

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.wording import listing, option
from sociolect.analysis.population.by_labels import shares_by_labels
from sociolect.analysis.population.shares import estimate_shares
from sociolect.analysis.study.labels import Labels
from sociolect.analysis.study.results import Shares
from sociolect.analysis.study.study import Learner, Study
from sociolect.api.arguments import PathLike, as_list, check_table, deliver, unless_swapped
from sociolect.api.studies import learner_of, read_labels, rereadable, streamed
from sociolect.corpus import Target
from sociolect.corpus.columns import split_target
from sociolect.io.options import CorpusLike, LabelOptions
from sociolect.links.groups import AUTO, group_column
from sociolect.profiler import Profiler
from sociolect.sources.opening import Use


@expand_keywords
def shares(
    model: Profiler | PathLike | CorpusLike = None,
    corpus: CorpusLike = None,
    by: str | None = None,
    *,
    targets: Sequence[str] | str | None = None,
    use: Use = None,
    group: str | None = AUTO,
    seed: int = 0,
    device: str = "auto",
    cluster: Any = None,
    output: PathLike | None = None,
    **options: Unpack[LabelOptions],
) -> Shares:
    """A row per target and class, with its share among these authors and a 95% interval.

    Call it as `shares(corpus, labels=...)` or `shares(model, corpus)`. The cells are empty where
    nothing can be told; the reason is logged.

    Args:
        model: A trained Profiler, or its file. Without one, models are cross-fitted to the labels.
        corpus: Anything that `read_corpus` takes, or the batches from `read_batches`.
        by: A column, with a set of rows for each of its values. It may vary within an author.
        targets: By default the model's, or else the columns of the labels.
        use: Sources for the cross-fitted models to blend in.
        group: A column whose groups of authors are not independent.
        cluster: As for `predict`. Its workers read and predict; the labels train here.
        output: A .csv, .tsv, .jsonl or .parquet file to write too.
        options: Those of `read_corpus`. `labels` are for a random part of the authors, or a sheet
            from `sample`. They correct any model, and give the mean of a number.
    """
    if corpus is None:
        model, corpus = None, model
    if corpus is None or isinstance(corpus, Profiler):
        raise SociolectError("There is no corpus. Give one, after the model if there is a model.")
    if model is None and "labels" not in options:
        raise SociolectError(
            f"Shares need a model before the corpus, or {option('labels')} for some of its authors."
        )
    check_table(output, model, corpus, options.get("labels"), use)
    labels = read_labels(options)
    if labels is None and group_column(group):
        raise SociolectError(f"{option('group')} is for labels. Give them with {option('labels')}.")
    with unless_swapped(corpus):
        learner = learner_of(model, use, group, seed, device, options)
    names, known = _targets(learner, labels, as_list(targets))
    corpus = rereadable(corpus) if labels else corpus
    with streamed(corpus, [by, group_column(group)], labels, options, cluster) as batches:
        labelled = {}
        if labels:
            study = Study(batches, labels, learner, [one.name for one in known], by=by)
            labelled = shares_by_labels(study, known, by)
        table = estimate_shares(learner.model, names, batches, by, labelled, seed)
    deliver([table], output)
    return table


def _targets(
    learner: Learner, labels: Labels | None, requests: list[str]
) -> tuple[list[str], list[Target]]:
    """The names of all the targets, and those that have labels."""
    of_model = list(learner.model.targets) if learner.model else []
    requests = requests or of_model or (labels.default_targets() if labels else [])
    names, known = [], []
    for request in requests:
        name = split_target(request)[0]
        own = learner.own_name(name)
        if labels and (name in labels or own is None):
            classes = learner.classes(name)
            kind = "class" if classes else "number"
            known.append(labels.target(f"{own}:{kind}" if own else request, classes or ()))
        elif own is None:
            raise SociolectError(
                f"The model has no target {name!r}. Choose among {listing(of_model)}, or give "
                f"labels of it with {option('labels')}."
            )
        names.append(own or name)
    if labels and not known:
        raise SociolectError(
            f"{labels.name} has no column for any of the model's targets ({listing(names)}). "
            "Give its columns those names."
        )
    return list(dict.fromkeys(names)), known
