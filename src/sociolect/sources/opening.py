"""From what the user names to sources."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.wording import option
from sociolect.methods.source import Source
from sociolect.sources.encoder import EncoderSource
from sociolect.sources.encoder_files import HUB, fetch
from sociolect.sources.lexicon import LexiconSource
from sociolect.sources.model import ModelSource
from sociolect.text.lexicons.reading import is_weighted_lexicon, load_weighted_lexicon

if TYPE_CHECKING:
    from sociolect.profiler.monolingual import FittedModel

Use = Sequence[str | os.PathLike[str]] | str | os.PathLike[str] | None
ModelReader = Callable[[Path, str], "FittedModel"]

_KINDS = (
    "a model file, a lexicon with the columns term and weight, an encoder's folder, or "
    f"{HUB}NAME for an encoder on the Hugging Face Hub"
)


def source_names(use: Use) -> list[str]:
    given = [] if use is None else list(use) if isinstance(use, list | tuple) else [use]
    names = []
    for one in given:
        if not isinstance(one, str | os.PathLike):
            raise SociolectError(
                f"{option('use')} cannot take a {type(one).__name__}. Name {_KINDS}."
            )
        names.append(os.fspath(one))
    return list(dict.fromkeys(names))


def load_sources(use: Use, device: str, read_model: ModelReader) -> tuple[Source, ...]:
    """Each is called by its file's name, or by its whole path if another has that name too."""
    given = source_names(use)
    short = [one if one.startswith(HUB) else Path(one).absolute().name for one in given]
    return tuple(
        _open(one, name if short.count(name) == 1 else one, device, read_model)
        for one, name in zip(given, short, strict=True)
    )


def _open(given: str, name: str, device: str, read_model: ModelReader) -> Source:
    path = user_path(given)
    if given.startswith(HUB) or (given and path.is_dir()):
        return EncoderSource(name, fetch(given), device=device)
    if not path.is_file():
        raise SociolectError(f"There is no source {given!r}. Name {_KINDS}.")
    if is_weighted_lexicon(path):
        return LexiconSource(name, load_weighted_lexicon(path))
    if path.suffix.lower() in (".csv", ".tsv", ".txt", ".dic", ".dicx", ".xlsx"):
        raise SociolectError(f"{given} has no header with term and weight. Name {_KINDS}.")
    source = on_device(lambda own: ModelSource(name, read_model(path, own).languages), device)
    if any(model.familiarity is None for model in source.languages):
        raise SociolectError(
            f"{given} was trained on a table of rates, so it cannot read these texts. Give a model "
            "that was trained on text."
        )
    return source


def on_device(read: Callable[[str], ModelSource], device: str) -> ModelSource:
    """The device may be meant for another source, and a model that cannot use one refuses it."""
    source = read("cpu")
    return read(device) if source.uses_device and device != "cpu" else source
