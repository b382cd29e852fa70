"""The model file: safetensors arrays, with a JSON description in its header. It holds no code."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path

FORMAT = "sociolect"
VERSION = 1

_SIGNS_OF_DAMAGE = (
    SafetensorError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RuntimeError,
)


def write_state(state: dict[str, Any], path: str | Path) -> None:
    arrays: dict[str, NDArray] = {}
    description = json.dumps(_encode(state, arrays))
    # One entry, since the order of several is not fixed and equal models should be equal files.
    header = {FORMAT: f"{VERSION} {_checksum(description, arrays)} {description}"}
    with atomic_path(path) as draft:
        draft.write_bytes(save(arrays, header))


@contextmanager
def read_state(path: str | Path) -> Iterator[dict[str, Any]]:
    """Give a file's state. If the block finds that it does not fit together, say it is damaged."""
    remedy = "Give a file written by `sociolect train`"
    if not Path(path).is_file():
        raise SociolectError(f"There is no model file {path}. {remedy}.")
    try:
        with safe_open(path, "numpy") as file:
            version, _, rest = file.metadata()[FORMAT].partition(" ")
            if int(version) > VERSION:
                raise SociolectError(
                    f"{path} has format version {version}, from a newer sociolect; this one reads "
                    f"up to {VERSION}. Upgrade sociolect."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        checksum, _, description = rest.partition(" ")
        if int(version) < 1 or checksum != _checksum(description, arrays):
            raise ValueError("checksum")
        yield _decode(json.loads(description), arrays)
    except SociolectError:
        raise
    except OSError as error:
        raise SociolectError(f"Cannot read {path}: {error}. Check its permissions.") from error
    except _SIGNS_OF_DAMAGE as error:
        raise SociolectError(
            f"{path} is damaged, or is not a sociolect model. {remedy}, or copy it again."
        ) from error


def _encode(value: Any, arrays: dict[str, NDArray]) -> Any:
    """Maps and arrays are tagged, so that no name of a user's can be mistaken for either."""
    if isinstance(value, np.ndarray):
        arrays[str(len(arrays))] = np.require(value, requirements="C")
        return {"array": len(arrays) - 1}
    if isinstance(value, dict):
        return {"map": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, arrays: dict[str, NDArray]) -> Any:
    if isinstance(value, dict):
        if "array" in value:
            return arrays.pop(str(value["array"]))
        return {key: _decode(item, arrays) for key, item in value["map"].items()}
    return [_decode(item, arrays) for item in value] if isinstance(value, list) else value


def _checksum(description: str, arrays: dict[str, NDArray]) -> str:
    checksum = zlib.crc32(description.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype.name} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
