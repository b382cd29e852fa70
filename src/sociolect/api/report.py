import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sociolect._base.errors import SociolectError
from sociolect.analysis.audit import check
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation, corpus_features
from sociolect.api.arguments import PathLike
from sociolect.io.writing import check_output


def write_report(
    result: Evaluation | ModelExplanation | AuthorExplanation,
    path: PathLike,
    *,
    inputs: Mapping[str, Any] | None = None,
) -> None:
    """Write one page that needs no other file, no network and no script.

    For an evaluation, this also audits the corpus, and fits the first method on all of it to find
    the top features.

    Args:
        result: From `evaluate` or `explain`.
        inputs: What else to record on the page, such as the options for reading the corpus.
    """
    from sociolect.report.pages.writing import write_page  # Jinja is slow to import.

    check_report_path(path)
    if isinstance(result, Evaluation):
        from sociolect.report.pages.evaluation import evaluation_page  # So is Matplotlib.

        audit = check(result.corpus, None if result.tested is result.corpus else result.tested)
        features = corpus_features(result.corpus, result.recipes[0], result.group)
        template, contents = "evaluation.html", evaluation_page(result, audit, features)
    elif isinstance(result, ModelExplanation | AuthorExplanation):
        template = "model.html" if isinstance(result, ModelExplanation) else "author.html"
        contents = {"result": result, **vars(result)}
    else:
        raise SociolectError(
            f"There is no report for a {type(result).__name__}. "
            "Give the result of evaluate or explain."
        )
    # A frame of labels is recorded by its kind: printed, it would show ids beside labels.
    given = {
        name: "a frame" if hasattr(value, "columns") else value
        for name, value in (inputs or {}).items()
    }
    write_page(
        template, contents, {name: value for name, value in given.items() if value}, Path(path)
    )


def check_report_path(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuse a page that cannot be written, before the work starts."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise SociolectError(f"A report is a web page, and {path} is not. End its name in .html.")
    check_output(os.fspath(path), inputs)
