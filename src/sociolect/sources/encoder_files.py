"""Finding an encoder's files. Only `fetch` may download, and only what the user named."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.progress import log
from sociolect._base.wording import listing, shell_command

HUB = "hf:"
# Nothing else of an encoder is fetched or read: no pickled weights, and no code.
FILES = ("config.json", "tokenizer.json", "model.safetensors")


class EncoderFiles(NamedTuple):
    """What a model file records of its encoder.

    Attributes:
        place: `hf:NAME`, or the path of a folder.
        revision: The commit on the hub.
    """

    place: str
    revision: str | None
    sha256: str


def fetch(given: str) -> EncoderFiles:
    """The encoder that the user named. One from the hub is downloaded if it is not in its cache."""
    _require_libraries(given)
    if given.startswith(HUB):
        folder = _from_hub(given.removeprefix(HUB))
        return EncoderFiles(given, folder.name, _checksum(folder))
    folder = user_path(given).resolve()
    if missing := _missing(folder):
        raise SociolectError(
            f"The folder {given} is no encoder that can be used: it lacks {listing(missing)}. "
            "Weights are read neither from ONNX files nor from pickles, which can run code. Give "
            "a folder written by `save_pretrained` of both a model and its tokenizer, or "
            f"{HUB}NAME for the original on the Hugging Face Hub."
        )
    return EncoderFiles(str(folder), None, _checksum(folder))


def locate(files: EncoderFiles, beside: Path | None = None) -> Path:
    """The folder with these very files. It may have moved `beside` the model file."""
    _require_libraries(files.place)
    found = [folder for folder in _candidates(files, beside) if not _missing(folder)]
    for folder in found:
        if _checksum(folder) == files.sha256:
            return folder
    fault = f"differs from the one in {found[0]}" if found else "is not on this machine"
    if files.place.startswith(HUB):
        words = "hf", "download", files.place.removeprefix(HUB), *FILES
        is_damaged = any(folder.name == files.revision for folder in found)
        command = shell_command(*words, revision=files.revision or False, force_download=is_damaged)
        remedy = f"Fetch it with: {command}"
    else:
        goal = (beside or Path.cwd()) / Path(files.place).name
        command = shell_command("cp", "-R", "FOLDER/.", str(goal))
        remedy = f"Copy the folder that it was trained with: {command}"
    raise SociolectError(
        f"The model needs the encoder {files.place} (SHA-256 {files.sha256[:12]}), which {fault}. "
        f"{remedy}"
    )


def _candidates(files: EncoderFiles, beside: Path | None) -> Iterator[Path]:
    if not files.place.startswith(HUB):
        yield from [Path(files.place).absolute(), (beside or Path.cwd()) / Path(files.place).name]
        return
    for revision in files.revision, None:
        if folder := _in_cache(files.place.removeprefix(HUB), revision):
            yield folder


def _in_cache(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, FILES[0], revision=revision)
    return Path(path).parent if isinstance(path, str) else None


def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        folder = _in_cache(name, None)
        if folder is None or _missing(folder):
            log.info(f"Downloading {name} from the Hugging Face Hub.")
            folder = Path(hf_hub_download(name, FILES[0])).parent
            for file in FILES[1:]:
                hf_hub_download(name, file, revision=folder.name)
    except Exception as error:  # The hub, the network and the disk share no other class.
        raise SociolectError(
            f"Cannot get {HUB}{name}: {str(error).strip().partition(chr(10))[0].rstrip('.')}. "
            f"Check the name and the connection. The encoder must have {listing(FILES)}."
        ) from error
    return folder


def _missing(folder: Path) -> list[str]:
    return [name for name in FILES if not (folder / name).is_file()]


def _checksum(folder: Path) -> str:
    try:
        paths = [folder / name for name in FILES]
        digests = [_digest(one, one.stat().st_size, one.stat().st_ctime_ns) for one in paths]
    except OSError as error:
        raise SociolectError(f"Cannot read the encoder {folder}: {error}.") from error
    return hashlib.sha256(b"".join(digests)).hexdigest()


@lru_cache(maxsize=32)
def _digest(path: Path, *version: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _require_libraries(name: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise SociolectError(
            f"The encoder {name} needs PyTorch and transformers. "
            'Install them with `pip install ".[encoders]"` in your clone of sociolect.'
        )
