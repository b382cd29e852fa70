"""BLAS on one thread. On small matrices or beside our threads, its own only wait on each other."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_turn, _limits, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so only the last thread to leave may lift it."""
    global _users
    with _turn:
        _limits.enter_context(_pools(len(sys.modules)).limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _turn:
            _users -= 1
            if not _users:
                _limits.close()


@lru_cache(1)
def _pools(_modules: int) -> ThreadpoolController:
    """Finding the libraries is slow, and only an import can add one."""
    return ThreadpoolController()
