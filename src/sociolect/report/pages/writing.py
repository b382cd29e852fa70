"""From a result to its page on disk."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sociolect import __version__
from sociolect._base.files import atomic_path
from sociolect._base.progress import log
from sociolect._base.wording import counted, figure, printable
from sociolect.report import formatting, rows
from sociolect.report.contents import evidence, explanation
from sociolect.report.notebook import as_html
from sociolect.report.pages import highlights
from sociolect.report.pages.evidence import ratio_axis, tippett_plot
from sociolect.stats.evidence import verbal_scale

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "polars")


def write_page(
    template: str, contents: Mapping[str, Any], inputs: Mapping[str, Any], path: Path
) -> None:
    versions = {"sociolect": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    page = _environment().get_template(template).render(contents, versions=versions, inputs=inputs)
    with atomic_path(path) as draft:
        # A file name that is not Unicode has surrogates in it.
        draft.write_bytes(printable(page).encode(errors="replace"))
    log.info(f"Wrote {path}")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: list[Any] = [counted, as_html, highlights.direction, highlights.pieces]
    filters += [figure, formatting.probability, formatting.signed]
    filters += [formatting.spelled_out, rows.comparison, rows.grouped]
    filters += [explanation.error_rates, explanation.ledger, explanation.meaning]
    filters += [explanation.towards, explanation.warning, ratio_axis, tippett_plot]
    filters += [evidence.caveats, evidence.omissions, evidence.quoted, evidence.ratio]
    filters += [evidence.reason, evidence.search, evidence.share]
    filters += [evidence.texts_of, evidence.verdict, evidence.with_ends]
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {"CAUTION": explanation.CAUTION, "NOTATION": explanation.NOTATION}
    environment.globals["verbal_scale"] = verbal_scale
    return environment
