"""Work that makes and drops arrays of some megabytes, block after block, should reuse them."""

import ctypes
import platform
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # as in glibc's malloc.h


@cache
def reuse_freed_memory() -> None:
    """Else glibc hands each block's memory back and faults it in again, for a third of the time.

    These are the limits that it would come to by itself, once it had seen an array of 32 MB freed.
    In a Dask worker it never does, since the worker is started with fixed ones.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_TRIM_THRESHOLD, 64 << 20)
