from typing import Any, Unpack

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.wording import option
from sociolect.analysis.study.formula import Formula
from sociolect.analysis.study.regression import estimate_regression
from sociolect.analysis.study.results import Regression
from sociolect.analysis.study.study import Study
from sociolect.analysis.study.variables import possible_labels
from sociolect.api.arguments import PathLike, check_table, deliver
from sociolect.api.studies import learner_of, read_labels, rereadable, streamed
from sociolect.io.options import CorpusLike, LabelOptions
from sociolect.links.groups import AUTO, group_column
from sociolect.profiler import Profiler
from sociolect.sources.opening import Use


@expand_keywords
def regress(
    corpus: CorpusLike,
    formula: str,
    *,
    model: Profiler | PathLike | None = None,
    use: Use = None,
    group: str | None = AUTO,
    seed: int = 0,
    device: str = "auto",
    cluster: Any = None,
    output: PathLike | None = None,
    **options: Unpack[LabelOptions],
) -> Regression:
    """A linear or logistic regression in which some variables are known only for labelled authors.

    The table has a row per coefficient: `term`, `estimate`, `low`, `high` (95%) and `p`, then the
    same from the labels alone, and how many labels alone would be as precise.

    Args:
        corpus: Anything that `read_corpus` takes, or the batches from `read_batches`.
        formula: Such as "worry ~ gender * log(age)", of columns of the corpus and of the labels.
        model: A trained Profiler, or its file. Without one, models are cross-fitted to the labels.
        use: Sources for the cross-fitted models to blend in.
        group: A column whose groups of authors are not independent.
        cluster: As for `predict`. Its workers read and predict; the labels train here.
        output: A .csv, .tsv, .jsonl or .parquet file to write too.
        options: Those of `read_corpus`. `labels` are for a random part of the authors, or a sheet
            from `sample`.
    """
    if not isinstance(formula, str):
        raise SociolectError("Give the corpus first, and then a formula such as 'worry ~ gender'.")
    parsed = Formula(formula)
    check_table(output, model, corpus, options.get("labels"), use)
    if (labels := read_labels(options)) is None:
        raise SociolectError(
            f"A regression needs {option('labels')} for a random part of the authors, whom sample "
            "can draw."
        )
    names = possible_labels(parsed, labels)
    learner = learner_of(model, use, group, seed, device, options)
    keep = [*parsed.variables, group_column(group)]
    with streamed(rereadable(corpus), keep, labels, options, cluster) as batches:
        table = estimate_regression(
            parsed, Study(batches, labels, learner, names, parsed.variables)
        )
    deliver([table], output)
    return table
