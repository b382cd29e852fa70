"""What the benchmarks share: the corpora, and the time and memory of whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

BLOG_BANDS = "age:13..17=13-17;23..27=23-27;33..48=33-48"
SOCIOLECT = [str(Path(sys.executable).with_name("sociolect"))]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def data(name: str) -> Path:
    """A corpus, such as "pan17/en"."""
    if "SOCIOLECT_DATA" not in os.environ:
        sys.exit("Set SOCIOLECT_DATA to the folder of corpora.")
    return Path(os.environ["SOCIOLECT_DATA"], name)


def run(*commands: list[str | Path]) -> Cost:
    """Run the commands in turn, and give their total time and their highest peak memory.

    A child's peak counts its parent's size at the start, so keep the calling process small.
    """
    start, peak = time.perf_counter(), 0
    for command in commands:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        notes = child.stderr.read() if child.stderr else b""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{notes.decode()}")
        peak = max(peak, usage.ru_maxrss)
    return Cost(time.perf_counter() - start, megabytes(peak))


def megabytes(max_rss: int) -> float:
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def compare(what: str, ours: Cost, peer: Cost) -> None:
    speed, memory = peer.seconds / ours.seconds, ours.megabytes / peer.megabytes
    print(f"{what}: ours {ours}; peer {peer}; {speed:.1f}x as fast in {memory:.0%} of the memory")
    sys.stdout.flush()
