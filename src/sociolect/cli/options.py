"""Options that several commands share, and the printing that those options choose."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sociolect._base.errors import SociolectError
from sociolect.methods import NAMES

# Keyword arguments for `read_corpus`, filled in by `reads_corpus`.
ReadingFlags = dict[str, Any]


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
    Path | None,
    text_option(
        "--dictionary",
        "FILE",
        "Word categories, as .dic or .dicx. `features` also takes a weighted lexicon.",
    ),
]
Use = Annotated[
    list[str] | None,
    text_option(
        "--use",
        "SOURCE",
        "Blend in a model file, a weighted lexicon, an encoder's folder or hf:NAME. Repeatable.",
    ),
]
MaskTopics = Annotated[
    bool, Option("--mask-topics", help="Learn from style alone: mask all but the commonest words.")
]
Group = Annotated[
    str,
    text_option(
        "--group",
        "COLUMN",
        "Its groups of authors are not independent; `none` ignores linked authors too.",
    ),
]
Seed = Annotated[
    int, Option("--seed", metavar="N", help="Decides folds and all else that is random.")
]
Device = Annotated[
    str,
    Option(
        "--device", metavar="NAME", help="For cnn and encoders: auto, cpu, cuda, cuda:N or mps."
    ),
]
Cluster = Annotated[
    str | None, text_option("--cluster", "ADDRESS", "A Dask scheduler, or `local`.")
]
Adapt = Annotated[
    bool,
    Option("--adapt", help="Re-centre on the new authors, assuming the training class shares."),
]
Details = Annotated[bool, Option("--details", help="Print more than the main results.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[
    Path | None, text_option("--report", "FILE.html", "Also write a self-contained page.")
]
Table = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .jsonl or .parquet."),
]


def parse_pairs(flag: str, pairs: list[str] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise SociolectError(f"{flag} {pair} has no value. Write {flag} KEY=VALUE.")
        found.setdefault(key.strip(), []).append(value)
    return found


def or_standard_output(output: Path | None) -> Any:
    """Without a file, a terminal gets a table's first rows, and a pipe all of it as CSV."""
    from sociolect.io import write_table

    return output or (show_tables if sys.stdout.isatty() else lambda rows: write_table(rows, None))


def show_tables(tables: Any) -> None:
    from sociolect.report.contents.frames import of_tables
    from sociolect.report.terminal import print_blocks

    print_blocks(of_tables(tables))


def show(result: Any, details: bool = False, as_json: bool = False) -> None:
    from sociolect.report.display import contents
    from sociolect.report.terminal import print_blocks, print_json

    if as_json:
        print_json(result.to_dict())
    else:
        print_blocks(contents(result, details))


def show_or_pipe(table: Any, output: Path | None) -> None:
    """A pipe gets CSV, unless a file has it. The details quote people, so a log gets none."""
    from sociolect.io import write_table

    if goes_to_pipe(output):
        write_table(table, None)
    else:
        show(table, details=sys.stdout.isatty())


def goes_to_pipe(output: Path | None) -> bool:
    return output is None and not sys.stdout.isatty()
