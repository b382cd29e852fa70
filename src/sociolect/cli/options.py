"""Options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sociolect.errors import SociolectError
from sociolect.methods import NAMES
from sociolect.progress import log

if TYPE_CHECKING:
    from sociolect.corpus import Corpus

# Keyword arguments for `read_corpus`, filled in by `reads_corpus`.
Reading = dict[str, Any]


def _text(flag: str, metavar: str, meaning: str) -> Any:
    return Option(flag, metavar=metavar, help=meaning, show_default=False)


_SOURCE = "A PAN folder or zip, a table, a folder of text files, or - for standard input."
Source = Annotated[str, Argument(metavar="CORPUS", help=_SOURCE)]
Sources = Annotated[list[str], Argument(metavar="CORPUS...", help=_SOURCE)]
Model = Annotated[Path, Argument(metavar="MODEL", help="A file written by `train`.")]
Targets = Annotated[
    list[str] | None,
    _text(
        "--target", "NAME", "A label column; NAME:class or NAME:number forces its kind. Repeatable."
    ),
]
METHOD_HELP = f"One of {', '.join(NAMES)}."
Settings = Annotated[
    list[str] | None,
    _text("--set", "KEY=VALUE", "A setting of the method. Several values of one key are searched."),
]
Dictionary = Annotated[
    Path | None, _text("--dictionary", "FILE", "Word categories, as .dic or .dicx.")
]
Group = Annotated[
    str,
    _text(
        "--group",
        "COLUMN",
        "Keep groups of authors together; `none` keeps not even linked authors together.",
    ),
]
Seed = Annotated[int, Option("--seed", help="Decides folds and all else that is random.")]
Device = Annotated[str, Option("--device", help="For cnn: auto, cpu, cuda, cuda:N or mps.")]
Cluster = Annotated[str | None, _text("--cluster", "ADDRESS", "A Dask scheduler, or `local`.")]
Adapt = Annotated[
    bool,
    Option("--adapt", help="Re-centre on the new authors, assuming the training class shares."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, _text("--report", "FILE.html", "Also write a self-contained page.")]
Table = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .jsonl or .parquet."),
]

_READING = {
    "author_column": Annotated[str | None, _text("--author-column", "NAME", "The column of ids.")],
    "text_column": Annotated[str | None, _text("--text-column", "NAME", "The column of texts.")],
    "labels": Annotated[
        str | None, _text("--labels", "FILE", "A row per author, or a PAN truth file.")
    ],
    "columns": Annotated[
        str | None, _text("--columns", "A,B", "Names for a table with no header.")
    ],
    "encoding": Annotated[
        str | None, _text("--encoding", "NAME", "Such as cp1252; else detected.")
    ],
    "lang": Annotated[str | None, _text("--lang", "CODE", "The language, where none is given.")],
    "maps": Annotated[
        list[str] | None,
        _text(
            "--map", "RULE", "Change labels: age:50-64,65-xx=50-xx or age:13..17=teen or x:-99=NA."
        ),
    ],
    "rates": Annotated[
        bool, Option("--rates", help="Read a table of category rates, not of text.")
    ],
    "jobs": Annotated[int | None, Option("--jobs", min=1, help="The most threads to use.")],
}


def reads_corpus(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading a corpus, gathered in its `reading` parameter."""

    @functools.wraps(command)
    def gathering(**arguments: Any) -> None:
        reading = {name: value for name in _READING if (value := arguments.pop(name))}
        if "jobs" in reading:
            _limit_threads(reading.pop("jobs"))
        command(reading=reading, **arguments)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "reading"]
    own += [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if name == "rates" else None,
            annotation=kind,
        )
        for name, kind in _READING.items()
    ]
    gathering.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    gathering.__annotations__ = {one.name: one.annotation for one in own}
    return gathering


def read_and_summarise(sources: list[str], reading: Reading, **options: Any) -> "Corpus":
    from sociolect.corpus import read_corpus

    corpus = read_corpus(*sources, **reading | options)
    log.info("\n  ".join(corpus.summary()))
    return corpus


def check_table(path: Path | None, inputs: list[Any]) -> None:
    """Refuse a table that cannot be written, before the work starts."""
    from sociolect.corpus import check_table_path
    from sociolect.files import check_output

    if path is not None:
        check_table_path(path)
        check_output(path, inputs)


def parse_settings(pairs: list[str] | None, dictionary: Path | None) -> dict[str, list[str]]:
    settings = {"dictionary": [str(dictionary)]} if dictionary else {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise SociolectError(f"--set {pair} has no value. Write --set KEY=VALUE.")
        settings.setdefault(key.strip(), []).append(value)
    return settings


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
