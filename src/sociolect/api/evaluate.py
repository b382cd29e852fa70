from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import log
from sociolect._base.wording import listing, option
from sociolect.analysis.evaluation.protocols import Protocol, run_evaluation
from sociolect.analysis.evaluation.recipes import recipes_of
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.api.arguments import PathLike, as_list, input_paths, unless_swapped, with_dictionary
from sociolect.api.report import check_report_path, write_report
from sociolect.corpus import Corpus
from sociolect.corpus.columns import column_key
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, TargetOptions
from sociolect.links.groups import AUTO, group_column
from sociolect.methods import DEFAULT
from sociolect.profiler import Profiler
from sociolect.sources.opening import Use


@expand_keywords
def evaluate(
    corpus: CorpusLike,
    methods: Sequence[str] | str = (DEFAULT,),
    folds: int | str | None = None,
    *,
    test: CorpusLike = None,
    test_labels: Any = None,
    test_columns: Mapping[str, Sequence[str] | str] | None = None,
    by: str | None = None,
    group: str | None = AUTO,
    settings: Mapping[str, Any] | None = None,
    dictionary: PathLike | None = None,
    use: Use = None,
    mask_topics: bool = False,
    slices: Sequence[str] | str = (),
    adapt: bool = False,
    seed: int = 0,
    device: str = "auto",
    cluster: Any = None,
    report: PathLike | None = None,
    **options: Unpack[TargetOptions],
) -> Evaluation:
    """Compare methods on the same splits. All that is learned is learned inside each split.

    Args:
        corpus: A path, a frame or a Corpus, or a list of paths or frames.
        folds: A number of stratified folds (10 by default), or "loo" to leave out one at a time.
        test: Test on this corpus instead. It is read with the same options.
        test_labels: Its labels, if they are not in it or in `labels`.
        test_columns: Its own names for "author", "text" or a target, as in `{"text": "body"}`.
        by: Instead, leave out each value of this column, such as "genre" or "prompt", in turn.
            `result.pooled()` has the total, beside a cross-validation of the same texts.
        group: As for `Profiler`.
        settings: Each goes to the methods that have it; `liwc.selection` goes to one.
        use: As for `Profiler`. The sources go to `stack`.
        mask_topics: As for `Profiler`. Each split finds the commonest words anew.
        slices: Also score each value of these columns. Where one varies within an author, that is
            a prediction from just the documents with the value.
        adapt: Adapt to each test corpus or left-out genre; see `Profiler.adapted`.
        cluster: A Dask scheduler's address, "local" or a client, to spread the folds over.
        report: An .html file to write; see `write_report`.
        options: `targets`, and the other options of `read_corpus`.
    """
    if isinstance(corpus, Profiler) or isinstance(methods, Profiler):
        raise SociolectError(
            "evaluate trains its own models, and takes a corpus and names of methods. To test a "
            "ready model, use score(predict(model, corpus), corpus)."
        )
    for name, given in {"test_labels": test_labels, "test_columns": test_columns or None}.items():
        if given is not None and (test is None or isinstance(test, Corpus)):
            raise SociolectError(f"{option(name)} needs a file or a frame as {option('test')}.")
    if report is not None:
        inputs = input_paths(corpus, test, test_labels, dictionary, use, options.get("labels"))
        check_report_path(report, inputs)
    protocol = Protocol(folds, test is not None, by, group, adapt, cluster)
    settings = with_dictionary(settings, dictionary)
    with unless_swapped(corpus):
        recipes = recipes_of(as_list(methods), settings, seed, device, use)
    recipes = [replace(recipe, mask_topics=mask_topics) for recipe in recipes]
    keep = [name for name in (group_column(group), by, *as_list(slices)) if name]
    # The options are for whichever corpus is still to be read.
    for_test_alone = isinstance(corpus, Corpus) and not (test is None or isinstance(test, Corpus))
    own: Any = {"targets": options.get("targets")} if for_test_alone else options
    sources = corpus if isinstance(corpus, list | tuple) else [corpus]
    corpus = read_corpus(corpus, **own, keep=keep, alongside=[test, test_labels])
    if test is not None:
        corpus.require_targets()
        reading = {**options, "keep": keep, "alongside": [*sources, options.get("labels")]} | (
            {} if test_labels is None else {"labels": test_labels}
        )
        test = _read_test(test, corpus, test_columns or {}, reading)
    result = run_evaluation(corpus, test, recipes, protocol, as_list(slices))
    if report is not None:
        write_report(result, report, inputs={**options, "test_labels": test_labels})
    return result


def _read_test(
    test: CorpusLike, corpus: Corpus, columns: Mapping[str, Any], options: dict[str, Any]
) -> Corpus:
    """The test authors, with those of the corpus's targets for which they have a column."""
    given = {column_key(name): as_list(column) for name, column in columns.items()}
    roles = {f"{role}_column": given.pop(role) for role in ("author", "text") if role in given}
    if several := [name for name in given if len(given[name]) != 1]:
        raise SociolectError(f"{option('test_columns')} must give {several[0]} one column.")
    own = {name: column for name, (column,) in given.items()}
    names = {name: own.get(column_key(name), name) for name in corpus.targets}
    if unknown := own.keys() - set(map(column_key, names)):
        raise SociolectError(
            f"{option('test_columns')} cannot rename {listing(unknown)}. Name author, text or a "
            f"target ({listing(names)})."
        )
    if not isinstance(test, Corpus):
        rules = (rule.partition(":") for rule in as_list(options.get("maps")))
        maps = [f"{own.get(column_key(name), name)}:{body}" for name, _, body in rules]
        wanted = list(names.values())
        reading: Any = {"targets": wanted, "keep": options["keep"] + wanted, "maps": maps or None}
        test = read_corpus(test, **options | roles | reading, unlabelled=True)
    test = test.with_targets(
        replace(test.target(column), name=name)
        for name, column in names.items()
        if column in test.targets or column_key(column) in test.columns or column_key(name) in own
    )
    log.info("\n  ".join(test.overview()))
    return test
