"""Dealing an evaluation's settings, sources and device out to its methods."""

from collections.abc import Iterator, Mapping
from typing import Any

from sociolect import methods as method_table
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.methods.settings import field_name, setting_names
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import sources_for
from sociolect.sources.opening import Use


def recipes_of(
    names: list[str], settings: Mapping[str, Any], seed: int, device: str, use: Use = None
) -> list[Recipe]:
    if not names:
        raise SociolectError(f"No method was given. Choose from: {listing(method_table.NAMES)}.")
    own: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in settings.items():
        method, _, setting = key.rpartition(".")
        if method and method not in names:
            raise SociolectError(
                f"The setting {key} is for {method}. Add {option('methods', method)}."
            )
        takers = [method] if method else list(_having(names, field_name(setting))) or names
        for name in takers:
            own[name][setting] = value
    # The device is for the methods that can use one. If there are none, a recipe refuses it.
    kinds = {name: method_table.method_class(name) for name in names}
    opened = sources_for(names, use, device)
    sources = {name: opened if kind.uses_sources else () for name, kind in kinds.items()}
    users = [n for n in names if kinds[n].uses_device_with(sources[n])] or names
    return [Recipe.of(n, own[n], seed, device if n in users else "auto", sources[n]) for n in names]


def _having(names: list[str], setting: str) -> Iterator[str]:
    return (n for n in names if setting in setting_names(method_table.method_class(n).Settings))
