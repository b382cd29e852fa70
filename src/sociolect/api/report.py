import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sociolect._base.errors import SociolectError
from sociolect.analysis.audit import check
from sociolect.analysis.correlation import Correlations
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation, corpus_features
from sociolect.api.arguments import PathLike
from sociolect.io.formats.frames import is_frame
from sociolect.io.formats.text_lists import is_pandas_series
from sociolect.io.writing import check_output

CHART_SUFFIXES = (".svg", ".pdf", ".png")


def write_report(
    result: Evaluation | ModelExplanation | AuthorExplanation | Correlations,
    path: PathLike,
    *,
    inputs: Mapping[str, Any] | None = None,
) -> None:
    """Write one page that needs no other file, no network and no script.

    For an evaluation, this also audits the corpus, and fits the first method on all of it to find
    the top features.

    Args:
        result: From `evaluate`, `explain` or `correlate`.
        path: An .html file. For correlations, .svg, .pdf or .png gives the chart alone.
        inputs: What else to record on the page, such as the options for reading the corpus.
    """
    from sociolect.report.pages.writing import write_page  # Jinja is slow to import.

    check_report_path(path, (), CHART_SUFFIXES if isinstance(result, Correlations) else ())
    if Path(path).suffix.lower() in CHART_SUFFIXES:
        from sociolect.report.figures.canvas import save

        return save(result.plot(), Path(path))
    if isinstance(result, Evaluation):
        from sociolect.report.pages.evaluation import evaluation_page  # So is Matplotlib.

        other = None if result.tested is result.corpus else result.tested
        audit = check(result.corpus, other, [f"{result.by}:class"] if result.by else [])
        features = corpus_features(result.corpus, result.recipes[0], result.group)
        template, contents = "evaluation.html", evaluation_page(result, audit, features)
    elif isinstance(result, Correlations):
        from sociolect.report.pages.correlation import correlation_page

        template, contents = "correlation.html", correlation_page(result)
    elif isinstance(result, ModelExplanation | AuthorExplanation):
        template = "model.html" if isinstance(result, ModelExplanation) else "author.html"
        contents = {"result": result, **vars(result)}
    else:
        raise SociolectError(
            f"There is no report for this {type(result).__name__}. "
            "Give the result of evaluate, explain or correlate, as it is."
        )
    recorded = {name: _recorded(value) for name, value in (inputs or {}).items()}
    return write_page(template, contents, {k: v for k, v in recorded.items() if v}, Path(path))


def check_report_path(
    path: PathLike, inputs: Iterable[object] = (), chart_suffixes: Sequence[str] = ()
) -> None:
    """Refuse a page that cannot be written, before the work starts."""
    if Path(path).suffix.lower() not in (".html", ".htm", *chart_suffixes):
        chart = f" For the chart alone: {', '.join(chart_suffixes)}." if chart_suffixes else ""
        raise SociolectError(
            f"A report is a web page, and {path} is not. End its name in .html.{chart}"
        )
    check_output(os.fspath(path), inputs)


def _recorded(value: Any) -> Any:
    """A frame of labels is recorded by its kind: printed, it would show ids beside labels."""
    if is_frame(value) or is_pandas_series(value):
        return "a frame"
    is_names = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if is_names else value
