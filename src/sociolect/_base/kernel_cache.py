"""Compiled kernels on disk. Whatever goes wrong with the files, the kernel is only compiled again.

Numba's own cache misses a change outside the kernel's file, trusts what it reads, and numbers its
files through an index, on which jobs that run on different processors can cross.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from sociolect import __version__

_IMPORT = re.compile(r"\nfrom (sociolect\.[\w.]+) import (\([^)]*|.*)")
_DIGEST_LENGTH = 16


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._cache_file = _Files(Path(self.cache_path), name, _edition(function.__module__))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler. Machine code needs only the runtime."""
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _Files:
    """A file for each signature and processor. Its checksum shows up a write that did not end."""

    def __init__(self, folder: Path, name: str, edition: str) -> None:
        self.folder, self.name, self.edition = folder, name, edition

    def load(self, key: Any) -> Any:
        content = self._path(key).read_bytes()
        checksum, code = content[:_DIGEST_LENGTH], content[_DIGEST_LENGTH:]
        return pickle.loads(code) if checksum == _digest(code).encode() else None

    def save(self, key: Any, compiled: Any) -> None:
        code = dumps(compiled)
        self._path(key).write_bytes(_digest(code).encode() + code)
        for path in self.folder.glob(f"{self.name}-*.kernel"):
            if self.edition not in path.name:
                path.unlink()

    def _path(self, key: Any) -> Path:
        tools = sys.version, numba.__version__, llvmlite.__version__
        variant = _digest(repr((key, tools)).encode())
        return self.folder / f"{self.name}-{self.edition}-{variant}.kernel"


@cache
def _edition(module: str) -> str:
    """A digest of a module and of all that it imports from this package, directly or not."""
    modules = [module]
    for one in modules:
        modules += [other for other in _read(one)[1] if other not in modules]
    return _digest("".join([__version__, *(_read(one)[0] for one in modules)]).encode())


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """The digest of a module's file, and the modules of this package that it imports."""
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = []
    for parent, names in _IMPORT.findall(source.decode(errors="replace")):
        imported += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return _digest(source), [name for name in dict.fromkeys(imported) if name in sys.modules]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]
