"""The model file: safetensors arrays, with a JSON description in its header. It holds no code."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path
from sociolect.io.bytes.failures import zstd

_FORMAT = "sociolect"
_ZSTD_LEVEL = 1
# An array that would shrink further is stored as it is, so that a small file needs little memory.
_MOST_EXPANSION = 100
# What parts that do not fit together raise. A lack of memory, a device or a compiler does not.
MISFITS = (ValueError, LookupError, TypeError, AttributeError)
_REMEDY = "Give a file written by `sociolect train` or `Profiler.save`"


def write_state(state: dict[str, Any], version: int, path: str | Path) -> None:
    arrays: dict[str, NDArray] = {}
    description = json.dumps(_encode(state, arrays))
    # One entry, since the order of several is not fixed and equal models should be equal files.
    header = {_FORMAT: f"{version} {_checksum(description, arrays)} {description}"}
    with atomic_path(path) as draft:
        draft.chmod(0o600)  # A model is as private as its corpus.
        draft.write_bytes(save(arrays, header))


def read_state(path: str | Path, newest: int) -> tuple[dict[str, Any], int]:
    """A file's state and its format version."""
    if not Path(path).is_file():
        raise SociolectError(f"There is no model file {path}. {_REMEDY}.")
    try:
        Path(path).open("rb").close()  # safetensors would report any failure as a missing file.
        with safe_open(path, "numpy") as file:
            version, checksum, description = file.metadata()[_FORMAT].split(" ", 2)
            if int(version) > newest:
                raise SociolectError(
                    f"{path} has format version {version}, from a newer sociolect; this one reads "
                    f"up to {newest}. Upgrade sociolect."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if int(version) < 1 or checksum != _checksum(description, arrays):
            raise ValueError("checksum")
        return _decode(json.loads(description), arrays), int(version)
    except SociolectError:
        raise
    except OSError as error:
        raise SociolectError(f"Cannot read {path}: {error}. Check its permissions.") from error
    except (SafetensorError, zstd.ZstdError, OverflowError, RecursionError, *MISFITS) as error:
        raise damaged(path) from error


def damaged(path: str | Path) -> SociolectError:
    return SociolectError(
        f"{path} is damaged, or is not a sociolect model. {_REMEDY}, or copy it again."
    )


def _encode(value: Any, arrays: dict[str, NDArray]) -> Any:
    """Maps and arrays are tagged, so that no name of a user's can be mistaken for either."""
    if isinstance(value, np.ndarray) and value.dtype == np.int8:  # Rounded weights, mostly small.
        packed = np.frombuffer(zstd.compress(value.tobytes(), _ZSTD_LEVEL), np.uint8)
        if value.size <= _MOST_EXPANSION * packed.size:
            return {"zstd": _encode(packed, arrays), "shape": value.shape}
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
        if "zstd" in value:
            packed = _decode(value["zstd"], arrays)
            content = zstd.ZstdDecompressor().decompress(packed, _MOST_EXPANSION * packed.size)
            return np.frombuffer(content, np.int8).reshape(value["shape"])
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
