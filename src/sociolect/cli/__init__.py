"""The `sociolect` command. Each subcommand imports the library only when it runs."""

import gc
import logging
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from sociolect import __version__
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import printable, worded_for_command

COMMANDS = [
    "demo",
    "check",
    "train",
    "predict",
    "evaluate",
    "score",
    "explain",
    "shares",
    "features",
    "correlate",
]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"{__name__}.{_name}"), _name))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sociolect {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn from labelled authors to estimate attributes of others from their writing.

    The answers are uncertain estimates, and no ground for a decision about a person.
    """


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Note: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        print(prefix + printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    notes, level = _Notes(), log.level
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    # Leaving by an exception removes temporary files.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with worded_for_command():
            app(arguments, prog_name="sociolect")
    except SociolectError as error:
        log.error(str(error))
        sys.exit(2)
    except OSError as error:  # Such as a full disk behind standard output.
        log.error(f"{error}. Check the path and the free space.")
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, earlier)
        log.removeHandler(notes)
        log.setLevel(level)
        if arguments is None:
            gc.freeze()  # The process is about to end, and need not collect its garbage first.
