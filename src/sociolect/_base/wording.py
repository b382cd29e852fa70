"""The parts that messages are made of. One text serves the library and the command."""

import re
import shlex
from collections.abc import Iterable

# The arguments that take a list, with the flag that is repeated instead.
_REPEATED = {
    "controls": "--control",
    "maps": "--map",
    "methods": "--method",
    "slices": "--slice",
    "targets": "--target",
    "use": "--use",
}
_RENAMED = {"n": "-n", "output": "-o", "settings": "--set", "test_columns": "--test-column"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_as_flags = False


def option(name: str, value: object = None) -> str:
    """An argument as the user would type it: `lang='en'` in Python, `--lang en` in the command."""
    if not _as_flags:
        if name == "settings" and value is not None:
            value = dict([str(value).split("=", 1)])
        return (
            f"{name}=" if value is None else f"{name}={[value] if name in _REPEATED else value!r}"
        )
    flag = (_REPEATED | _RENAMED).get(name) or f"--{name.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


def shell_command(*words: str, **flags: str | bool) -> str:
    """A command of another program, ready to be pasted into a shell."""
    line = [*words]
    for name, value in flags.items():
        flag = f"--{name.replace('_', '-')}"
        line += [flag, value] if isinstance(value, str) else [flag] * value
    return shlex.join(line)


def in_command() -> bool:
    return _as_flags


def word_for_command(wanted: bool) -> None:
    global _as_flags
    _as_flags = wanted


def listing(items: Iterable[object], limit: int = 12) -> str:
    """The first items, with control characters spelled out so that a terminal cannot obey them."""
    texts = [str(item) for item in items]
    shown = ", ".join(
        text[:60] if text.isprintable() else repr(text[:60]) for text in texts[:limit]
    )
    return shown + (f" and {len(texts) - limit:,} more" if len(texts) > limit else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(value: float | None) -> str:
    """Three decimals, or four digits: a target may be a trait from 0 to 1, an age or an income."""
    if value is None or value != value:
        return ""
    if 0 < abs(value) < 0.001:
        return f"{value:.2g}"
    return f"{value + 0.0:,.{sum(abs(value) < limit for limit in (10, 100, 1000))}f}"


def place(file: str, row: int | None) -> str:
    return file if row is None else f"{file}, row {row}"


def printable(text: str) -> str:
    """The text without control characters, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)
