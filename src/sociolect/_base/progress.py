"""Notes and progress, on standard error."""

import logging
import sys
import threading
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

# The command prints INFO and above; a program that uses the library sees only warnings.
log = logging.getLogger("sociolect")

_bar_on_screen = threading.Lock()


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a progress bar on a terminal. One loop at a time shows one."""
    wanted = log.isEnabledFor(logging.INFO) and sys.stderr.isatty()
    single = isinstance(items, Sized) and len(items) == 1  # An inner loop will say more.
    if single or not (wanted and _bar_on_screen.acquire(blocking=False)):
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total=total, description=escape(description))
    finally:
        _bar_on_screen.release()
