"""Keyword arguments that several functions share, declared once as a TypedDict."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args, get_type_hints

from sociolect._base.errors import SociolectError
from sociolect._base.forks import refuse_broken_fork
from sociolect._base.wording import in_command, listing, option

Function = TypeVar("Function", bound=Callable[..., Any])
# Marks a keyword, in `Annotated`, that only the package passes and no user is shown.
INTERNAL = "internal"


def check_one_name(name: str, value: object) -> None:
    if not isinstance(value, str) and hasattr(value, "__len__"):
        raise SociolectError(
            f"{option(name)} takes one name, not a {type(value).__name__}. Put values that differ "
            "between authors, or that combine several columns, into a column of the table."
        )


def expand_keywords(function: Function) -> Function:
    """Spell out `**options: Unpack[SomeTypedDict]` for `help` and Jupyter, and refuse any other."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    kinds = get_type_hints(get_args(rest.annotation)[0], include_extras=True)
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in kinds.items()
        if INTERNAL not in get_args(kind)
    ]
    names = [one.name for one in own + shared if one.kind != one.VAR_POSITIONAL]

    own_names = [name for name in names if name != "self"]
    of_one_name = {one.name for one in own + shared if one.annotation == str | None}

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        refuse_broken_fork()  # Every function that reads a corpus passes here.
        for name in keywords.keys() - names - kinds.keys():
            raise SociolectError(
                f"{option(name)} does not apply to {function.__name__}. Leave it out."
                + f" The arguments are: {listing(own_names, 40)}." * (not in_command())
            )
        for name in keywords.keys() & of_one_name:
            check_one_name(name, keywords[name])
        # None is the default of every shared keyword, and the same as leaving it out.
        unset = {name for name in kinds if keywords.get(name) is None}
        return function(*arguments, **{k: v for k, v in keywords.items() if k not in unset})

    checked.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
    return cast(Function, checked)
