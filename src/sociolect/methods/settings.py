"""Settings as users type them, checked against a method's `Settings` dataclass.

A field is a bool, int, float, str, Literal, `tuple[X, ...]` or an optional one of these. Numbers
must be positive unless the field's metadata gives a "range". `__post_init__` may check the rest.
"""

import dataclasses
import itertools
import math
import os
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from sociolect._base.errors import SociolectError

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def setting_names(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def field_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def candidates(kind: type, given: Mapping[str, Any]) -> list[Any]:
    """Every combination of the values given. A list, or `a,b` for a single value, is a grid."""
    fields = {field.name: field for field in dataclasses.fields(kind)}
    hints = get_type_hints(kind)
    grid = {}
    for key, value in given.items():
        name = field_name(key)
        if name not in fields:
            known = ", ".join(fields) or "none"
            raise SociolectError(f"There is no setting {key!r}. This method's settings: {known}.")
        choices = _choices(value, _required(hints[name]))
        grid[name] = list(dict.fromkeys(_parse(c, hints[name], fields[name]) for c in choices))
    return [kind(**dict(zip(grid, row, strict=True))) for row in itertools.product(*grid.values())]


def _choices(value: Any, hint: Any) -> list[Any]:
    values = value if isinstance(value, list) and value else [value]
    if get_origin(hint) is tuple or hint is str:
        return values
    return [part for one in values for part in (one.split(",") if isinstance(one, str) else [one])]


def _required(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        return next(option for option in get_args(hint) if option is not NoneType)
    return hint


def _parse(value: Any, hint: Any, field: dataclasses.Field) -> Any:
    if str(value).lower() == "none" and hint != _required(hint):
        return None
    hint = _required(hint)
    if get_origin(hint) is tuple:
        parts = value if isinstance(value, tuple | list) else str(value).split(",")
        if not parts and field.default is not None:
            raise _refusal(field, "", "one value or more")
        return tuple(_parse(part, get_args(hint)[0], field) for part in parts)
    text = str(value).strip()
    if hint is str:
        return os.fspath(value) if isinstance(value, os.PathLike) else text
    if hint is bool or get_origin(hint) is Literal:
        options = _BOOLEANS if hint is bool else {str(one): one for one in get_args(hint)}
        if text.lower() not in options:
            raise _refusal(field, text, f"one of {', '.join(options)}")
        return options[text.lower()]
    return _parse_number(text, hint, field)


def _parse_number(text: str, hint: type, field: dataclasses.Field) -> float:
    low, high = field.metadata.get("range", (math.ulp(0), math.inf))
    try:
        number = hint(text)
    except ValueError:
        number = math.nan
    if not (low <= number <= high and math.isfinite(number)):
        noun = "a whole number" if hint is int else "a number"
        limits = f"from {low} to {high}" if "range" in field.metadata else "above 0"
        raise _refusal(field, text, f"{noun} {limits}")
    return number


def _refusal(field: dataclasses.Field, text: str, expected: str) -> SociolectError:
    return SociolectError(f"The setting {field.name} cannot be {text!r}. Give {expected}.")
