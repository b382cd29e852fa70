"""The `sociolect` command. Each subcommand imports the library only when it runs."""

import gc
import io
import logging
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sociolect import __version__
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import printable, word_for_command

COMMANDS = [
    "demo",
    "check",
    "train",
    "predict",
    "evaluate",
    "score",
    "explain",
    "sample",
    "shares",
    "regress",
    "features",
    "correlate",
    "lexicon",
]
_ENDING_SIGNALS = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one, instead of dropping the first."""
        given = self.make_parser(ctx).parse_args(args=list(args))[2]
        for one in given:
            if given.count(one) > 1 and not (one.multiple or getattr(one, "is_flag", False)):
                raise SociolectError(
                    f"{one.opts[0]} takes one value, but is repeated. Give it once."
                )
        return super().parse_args(ctx, args)


app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in COMMANDS:
    app.command(_name, cls=_Command)(getattr(import_module(f"{__name__}.{_name}"), _name))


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


def _leave(number: int, _: Any) -> None:
    """Leaving by an exception removes temporary files, which a second signal must not stop."""
    for one in _ENDING_SIGNALS:
        signal.signal(one, signal.SIG_IGN)
    sys.exit(128 + number)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(1_000_000)  # Imports make many objects and no garbage.
    notes, level = _Notes(), log.level
    word_for_command(True)
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a file or a pipe would get cp1252.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    # One that is ignored, as under nohup, stays so.
    wanted = [one for one in _ENDING_SIGNALS if signal.getsignal(one) != signal.SIG_IGN]
    earlier = {one: signal.signal(one, _leave) for one in wanted}
    try:
        # A path pattern is for the readers to expand.
        app(arguments, prog_name="sociolect", windows_expand_args=False)
    except SociolectError as error:
        log.error(str(error))
        sys.exit(2)
    except MemoryError:
        log.error("There is not enough memory. Give less text, or use a machine with more.")
        sys.exit(2)
    except OSError as error:  # Such as a full disk behind standard output.
        log.error(f"{error}. Check the path and the free space.")
        sys.exit(2)
    finally:
        for one, handler in earlier.items():
            signal.signal(one, handler)
        word_for_command(False)
        log.removeHandler(notes)
        log.setLevel(level)
        if arguments is None:
            gc.freeze()  # The process is about to end, and need not collect its garbage first.
