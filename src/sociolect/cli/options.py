"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sociolect._base.errors import SociolectError
from sociolect.methods import NAMES

if TYPE_CHECKING:
    from sociolect.corpus import Corpus

# Keyword arguments for `read_corpus`, filled in by `reads_corpus`.
Reading = dict[str, Any]


def text_option(flag: str, metavar: str, meaning: str) -> Any:
    return Option(flag, metavar=metavar, help=meaning, show_default=False)


_SOURCE = "A PAN folder or zip, a table, a folder of text files, or - for standard input."
Source = Annotated[str, Argument(metavar="CORPUS", help=_SOURCE)]
Sources = Annotated[list[str], Argument(metavar="CORPUS...", help=_SOURCE)]
Model = Annotated[Path, Argument(metavar="MODEL", help="A file written by `train`.")]
Targets = Annotated[
    list[str] | None,
    text_option(
        "--target", "NAME", "A label column; NAME:class or NAME:number forces its kind. Repeatable."
    ),
]
METHOD_HELP = f"One of {', '.join(NAMES)}."
Settings = Annotated[
    list[str] | None,
    text_option(
        "--set", "KEY=VALUE", "A setting of the method. Several values of one key are searched."
    ),
]
Dictionary = Annotated[
    Path | None, text_option("--dictionary", "FILE", "Word categories, as .dic or .dicx.")
]
Group = Annotated[
    str,
    text_option(
        "--group",
        "COLUMN",
        "Keep groups of authors together; `none` keeps not even linked authors together.",
    ),
]
Seed = Annotated[int, Option("--seed", help="Decides folds and all else that is random.")]
Device = Annotated[str, Option("--device", help="For cnn: auto, cpu, cuda, cuda:N or mps.")]
Cluster = Annotated[
    str | None, text_option("--cluster", "ADDRESS", "A Dask scheduler, or `local`.")
]
Adapt = Annotated[
    bool,
    Option("--adapt", help="Re-centre on the new authors, assuming the training class shares."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[
    Path | None, text_option("--report", "FILE.html", "Also write a self-contained page.")
]
Table = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .jsonl or .parquet."),
]


def read_and_summarise(sources: list[str], reading: Reading, **options: Any) -> "Corpus":
    from sociolect.io import read_corpus

    return read_corpus(*sources, **reading | options)


def check_table(path: Path | None, inputs: list[Any]) -> None:
    """Refuse a table that cannot be written, before the work starts."""
    from sociolect.io import check_table_path
    from sociolect.io.writing import check_output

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
