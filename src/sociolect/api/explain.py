import hashlib
import os
from collections.abc import Sequence
from typing import Any, Unpack

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.keywords import expand_keywords
from sociolect._base.wording import option
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation, request
from sociolect.api.arguments import (
    PathLike,
    as_list,
    as_profiler,
    check_count,
    input_paths,
    unless_swapped,
)
from sociolect.api.report import check_report_path, write_report
from sociolect.io import read_corpus
from sociolect.io.formats.text_lists import frame_of_texts, is_text_list, refuse_paths
from sociolect.io.options import CorpusLike, TextOptions
from sociolect.profiler import Profiler


@expand_keywords
def explain(
    model: Profiler | PathLike,
    corpus: CorpusLike = None,
    author: str | int | None = None,
    *,
    targets: Sequence[str] | str | None = None,
    hypothesis: str | int | None = None,
    against: Sequence[str | int] | str | int | None = None,
    top: int | None = None,
    device: str = "auto",
    report: PathLike | None = None,
    **options: Unpack[TextOptions],
) -> ModelExplanation | AuthorExplanation:
    """The features that count most in a model, or the passages behind its answers for an author.

    Args:
        model: A trained Profiler, or its file.
        corpus: Anything that `read_corpus` takes, or a list of one text. Labels are not used.
        author: An id. It may be left out if the corpus has one author.
        targets: Explain only these.
        hypothesis: The class that the author may be of. By default, the model's answer.
        against: The class or classes of the other hypothesis. By default, all the others.
        top: How many features to list for each class (12), or passages for each direction (5).
        report: An .html file to write.
    """
    check_count("top", top)
    of_a_case = {"author": author, "hypothesis": hypothesis, "against": against}
    given = [*options, *(name for name, value in of_a_case.items() if value is not None)]
    if given and corpus is None:
        raise SociolectError(
            f"There is no corpus for {option(given[0])}. Give one after the model."
        )
    if against is not None and hypothesis is None:
        raise SociolectError(
            f"{option('against')} names the second hypothesis. Name the first with "
            f"{option('hypothesis')}."
        )
    if is_text_list(corpus):
        refuse_paths(corpus)
        corpus = frame_of_texts(corpus)
    if report is not None:
        check_report_path(report, input_paths(model, corpus, options.get("labels")))
    with unless_swapped(corpus):
        profiler = as_profiler(model, device)
    if corpus is not None:
        corpus = read_corpus(corpus, **options, unlabelled=True)
    others = [against] if isinstance(against, str | int) else [] if against is None else [*against]
    result = request.explain(profiler, corpus, author, as_list(targets), top, hypothesis, others)
    if report is not None:
        inputs: dict[str, Any] = {**options}
        if isinstance(model, str | os.PathLike):
            with user_path(model).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            inputs |= {"model": model, "its SHA-256": digest}
        write_report(result, report, inputs=inputs)
    return result
