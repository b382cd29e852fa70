"""What the errors of the system and of libraries mean for someone who is reading a file."""

import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from polars.exceptions import PanicException, PolarsError

from sociolect._base.errors import SociolectError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DAMAGE = (
    EOFError,
    NotImplementedError,
    UnicodeError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
    PanicException,
    PolarsError,
)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise SociolectError(
            f"{error.filename or name} does not exist. Check its spelling and the current folder."
        ) from error
    except PermissionError as error:
        raise SociolectError(
            f"{error.filename or name} cannot be read: permission is denied. Change its "
            "permissions, or close the program that has it open."
        ) from error
    except (OSError, *_DAMAGE) as error:
        cause = str(error).partition("\n")[0][:200]
        raise SociolectError(
            f"{name} cannot be read ({cause}). It may be damaged or cut short: fetch or export it "
            "again."
        ) from error
