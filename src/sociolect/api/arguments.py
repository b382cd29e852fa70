"""Arguments that several functions take: models, names, settings and outputs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.io import check_table_path, write_table
from sociolect.io.bytes.folders import file_member
from sociolect.io.bytes.signatures import refuse_model
from sociolect.io.writing import check_output
from sociolect.profiler import Profiler, load

PathLike = str | os.PathLike[str]
# A file, or a function that takes the tables as they are made.
Output = PathLike | Callable[[Iterable[pl.DataFrame]], None] | None


def as_profiler(model: Profiler | PathLike, device: str) -> Profiler:
    if isinstance(model, str | os.PathLike):
        return load(os.fspath(model), device)
    if not isinstance(model, Profiler):
        raise SociolectError(
            f"The model is a {type(model).__name__}. Give a trained Profiler or its file first, "
            "and then the corpus."
        )
    if device not in ("auto", model.fitted.context.device):
        raise SociolectError(
            f"{option('device')} does not apply to a model in memory. Give it to load or Profiler."
        )
    return model


@contextmanager
def unless_swapped(corpus: Any) -> Iterator[None]:
    """A model's file in the place of the corpus is why the argument beside it was refused."""
    try:
        yield
    except SociolectError:
        for path in map(user_path, input_paths(corpus)):
            with suppress(OSError):
                refuse_model(file_member(path).start() if path.is_file() else b"", str(path))
        raise


def as_list(names: Iterable[str] | str | None) -> list[str]:
    """Each name once. They may come as a frame's columns, which have no truth value."""
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, names)))


def check_count(name: str, value: Any) -> None:
    if value is not None and not (hasattr(value, "__index__") and value >= 1):
        raise SociolectError(f"{option(name)} cannot be {value!r}. Give a whole number from 1 up.")


def check_one_target(target: Any) -> None:
    if not isinstance(target, str):
        raise SociolectError(f"{option('target')} cannot be {target!r}. Name one label at a time.")


def with_dictionary(
    settings: Mapping[str, Any] | None, dictionary: PathLike | None
) -> dict[str, Any]:
    """`dictionary` is short for the setting of that name. Given both ways, they make a grid."""
    settings = dict(settings or {})
    if dictionary is not None:
        others = settings.get("dictionary", [])
        settings["dictionary"] = [dictionary, *(others if isinstance(others, list) else [others])]
    return settings


def input_paths(*inputs: Any) -> list[PathLike]:
    """The files and folders among some arguments, which no output may replace."""
    flat = (one for own in inputs for one in (own if isinstance(own, list | tuple) else [own]))
    return [one for one in flat if isinstance(one, str | os.PathLike)]


def check_table(output: Output, *inputs: Any) -> None:
    """Refuse a table that cannot be written, before the work starts."""
    if isinstance(output, str | os.PathLike):
        check_table_path(os.fspath(output))
        check_output(os.fspath(output), input_paths(*inputs))


def deliver(tables: Iterable[pl.DataFrame], output: Output) -> None:
    if callable(output):
        output(tables)
    elif output is not None:
        write_table(tables, os.fspath(output))
        log.info(f"Wrote {output}")
