from collections.abc import Sequence
from typing import Literal, Unpack

from sociolect._base.keywords import expand_keywords
from sociolect.analysis import correlation
from sociolect.api.arguments import (
    PathLike,
    as_list,
    check_one_target,
    check_table,
    deliver,
    input_paths,
)
from sociolect.api.report import CHART_SUFFIXES, check_report_path, write_report
from sociolect.corpus import Corpus
from sociolect.corpus.columns import split_target
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, LabelOptions
from sociolect.links.groups import AUTO, group_column


@expand_keywords
def correlate(
    corpus: CorpusLike,
    target: str,
    controls: Sequence[str] | str = (),
    dictionary: PathLike | None = None,
    features: Literal["words", "categories"] | None = None,
    min_authors: int | None = None,
    group: str = AUTO,
    *,
    output: PathLike | None = None,
    report: PathLike | None = None,
    **options: Unpack[LabelOptions],
) -> correlation.Correlations:
    """Test each feature's rate against a number, or against each class and the rest.

    Args:
        corpus: Texts, or rates.
        target: The name of a label.
        controls: Columns to hold constant: classes, numbers or dates, which may vary within an
            author; also `lang` and `genre`.
        dictionary: A dictionary file to use in place of the built-in categories.
        features: By default categories if there is a dictionary or the corpus holds rates, and
            otherwise words and phrases.
        min_authors: How many authors must use a feature. By default 1% of them, and at least 5.
        group: A column whose groups of authors are not independent; "auto" for just the authors
            found to be linked; or "none".
        output: A .csv, .tsv, .jsonl or .parquet file to write too.
        report: An .html page to write, or the chart alone as .svg, .pdf or .png.

    Returns:
        A row per class and feature, the surest first: `r`, the partial correlation, with its 95%
        interval `low` and `high`; `p`; `q`, by Benjamini and Hochberg over the whole table;
        `slope`, the change in the rate; its `mean`; the `authors` who use the feature; and the
        stronger finding that it `repeats`. The table also has `examples` and `plot`.
    """
    check_one_target(target)
    check_table(output, corpus, dictionary, options.get("labels"))
    if report is not None:
        inputs = input_paths(corpus, dictionary, options.get("labels"))
        check_report_path(report, inputs, CHART_SUFFIXES)
    controls = as_list(controls)
    columns = [*(split_target(name)[0] for name in controls), group_column(group)]
    corpus = read_corpus(
        corpus,
        **options,
        targets=None if isinstance(corpus, Corpus) else target,
        keep=list(filter(None, columns)),
        labelled_only="labels" in options,
    )
    table = correlation.correlate(
        corpus, target, controls, dictionary, features, min_authors, group
    )
    if report is not None:
        write_report(table, report, inputs={**options, "dictionary": dictionary})
    deliver([table], output)
    return table
