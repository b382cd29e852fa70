"""The flags for reading a corpus, which mirror `io.options`."""

import functools
import inspect
import os
from collections.abc import Callable, Container
from typing import Annotated, Any, get_args

from typer import Option

from sociolect.cli.options import text_option

_READING = {
    "author_column": Annotated[
        list[str] | None,
        text_option(
            "--author-column",
            "NAME",
            "The column of ids, or `row` if each row is an author. Repeatable.",
        ),
    ],
    "text_column": Annotated[
        list[str] | None, text_option("--text-column", "NAME", "A column of texts. Repeatable.")
    ],
    "labels": Annotated[
        str | None, text_option("--labels", "FILE", "A row per author, or a PAN truth file.")
    ],
    "columns": Annotated[
        str | None, text_option("--columns", "A,B", "Names for a table with no header.")
    ],
    "encoding": Annotated[
        str | None, text_option("--encoding", "NAME", "Such as cp1252; else detected.")
    ],
    "lang": Annotated[
        str | None, text_option("--lang", "CODE", "The language, where none is given.")
    ],
    "maps": Annotated[
        list[str] | None,
        text_option(
            "--map", "RULE", "Change labels: age:50-64,65-xx=50-xx or age:13..17=teen or x:-99=NA."
        ),
    ],
    "drop_conflicts": Annotated[
        bool, Option("--drop-conflicts", help="Read an author's conflicting labels as missing.")
    ],
    "rates": Annotated[
        bool, Option("--rates", help="Read a table of category rates, not of text.")
    ],
    "jobs": Annotated[
        int | None, Option("--jobs", metavar="N", min=1, help="The most threads to use.")
    ],
}


def reads_texts(command: Callable[..., None]) -> Callable[..., None]:
    """Like `reads_corpus`, for a command that interprets no labels."""
    return reads_corpus(command, without=("maps", "drop_conflicts"))


def reads_corpus(command: Callable[..., None], without: Container[str] = ()) -> Callable[..., None]:
    """Give a command the options for reading a corpus, gathered in its `reading` parameter."""
    flags = {name: kind for name, kind in _READING.items() if name not in without}

    @functools.wraps(command)
    def gathering(**arguments: Any) -> None:
        reading = {name: value for name in flags if (value := arguments.pop(name))}
        if "jobs" in reading:
            _limit_threads(reading.pop("jobs"))
        command(reading=reading, **arguments)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "reading"]
    own += [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if get_args(kind)[0] is bool else None,
            annotation=kind,
        )
        for name, kind in flags.items()
    ]
    gathering.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    gathering.__annotations__ = {one.name: one.annotation for one in own}
    return gathering


def _limit_threads(jobs: int) -> None:
    """Libraries read these when they are imported, which has not happened yet."""
    for library in [
        "SOCIOLECT_JOBS",
        "POLARS_MAX_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
    ]:
        os.environ[library] = str(jobs)
