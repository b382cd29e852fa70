"""Polars' threads do not survive a fork, and the child would wait for them forever."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from sociolect._base.errors import SociolectError

_polars_had_started = _lost_polars = False


def refuse_broken_fork() -> None:
    if _lost_polars:
        raise SociolectError(
            "This process was forked from one that had used Polars, which would hang here. Start "
            'the workers afresh, as multiprocessing.get_context("spawn").Pool() does. Or do '
            "without them: one call already uses every core."
        )


def _polars_has_threads() -> bool:
    """Only Linux tells the names of threads. Elsewhere, any import of Polars counts."""
    names = []
    for task in Path("/proc/self/task").glob("*"):
        with suppress(OSError):  # The thread has just ended.
            names.append((task / "comm").read_text())
    return not names or any(re.match(r"polars-\d|async-executor|tokio", name) for name in names)


def _before_fork() -> None:
    global _polars_had_started
    _polars_had_started = "polars" in sys.modules and _polars_has_threads()


def _in_child() -> None:
    global _lost_polars
    _lost_polars |= _polars_had_started


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
