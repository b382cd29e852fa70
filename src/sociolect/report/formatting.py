"""Figures, texts and settings as people read them."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from sociolect._base.wording import figure, printable


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    ends = f"{figure(low)} to {figure(high)}" if figure(low) else "no interval"
    return figure(value) and f"{figure(value)} ({ends})"


def signed(amount: float) -> str:
    return ("+" if amount > 0 else "") + figure(amount)


def probability(value: float | None) -> str:
    """Never rounded to certainty."""
    if value is None:
        return ""
    return ">0.999" if value > 0.999 else "<0.001" if value < 0.001 else figure(value)


def spelled_out(value: Any) -> str:
    """A setting, or a detail of a fit, on one line."""
    if isinstance(value, Mapping):
        pairs = (f"{key}: {spelled_out(item)}" for key, item in value.items() if item is not None)
        return "; ".join(pairs)
    return ", ".join(map(spelled_out, value)) if isinstance(value, list | tuple) else str(value)


def cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        given = {key: spelled_out(item) for key, item in value.items() if item is not None}
        return ", ".join(f"{key}={item.replace(', ', ',')}" for key, item in given.items())
    if isinstance(value, float) or value is None:
        return figure(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def one_line(text: str) -> str:
    return " ".join(printable(text).replace("\t", " ").splitlines())


def shortened(text: str, most: int) -> str:
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def short_paths(corpus_name: str) -> str:
    """Each of its sources with just the last folder."""
    return ", ".join("/".join(PurePath(one).parts[-2:]) for one in corpus_name.split(", "))
