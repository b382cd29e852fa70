"""From a result to its page on disk."""

import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sociolect import __version__
from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path
from sociolect._base.progress import log
from sociolect._base.wording import counted, printable
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation
from sociolect.io.writing import check_output
from sociolect.report import explanation
from sociolect.report.pages import highlights, tables
from sociolect.report.terminal import figure

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "polars")


def write_report(
    result: Evaluation | ModelExplanation | AuthorExplanation,
    path: str | Path,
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
    check_report_path(path)
    if isinstance(result, Evaluation):
        # Only this page has charts, and Matplotlib is slow to import.
        from sociolect.report.pages.evaluation import evaluation_page

        template, contents = "evaluation.html", evaluation_page(result)
    elif isinstance(result, ModelExplanation | AuthorExplanation):
        template = "model.html" if isinstance(result, ModelExplanation) else "author.html"
        contents = vars(result)
    else:
        raise SociolectError(
            f"There is no report for a {type(result).__name__}. "
            "Give the result of evaluate or explain."
        )
    versions = {"sociolect": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    given = {name: value for name, value in (inputs or {}).items() if value}
    page = _environment().get_template(template).render(contents, versions=versions, inputs=given)
    with atomic_path(path) as draft:
        # A file name that is not Unicode has surrogates in it.
        draft.write_bytes(printable(page).encode(errors="replace"))
    log.info(f"Wrote {path}")


def check_report_path(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a page that cannot be written, before the work starts."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise SociolectError(f"A report is a web page, and {path} is not. End its name in .html.")
    check_output(path, inputs)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: list[Any] = [counted, figure, highlights.direction, highlights.pieces]
    filters += [explanation.ledger, explanation.meaning, explanation.probability]
    filters += [explanation.signed, explanation.spelled_out, tables.comparison, tables.grouped]
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {"CAUTION": explanation.CAUTION, "NOTATION": explanation.NOTATION}
    return environment
