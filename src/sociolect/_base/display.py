"""How results reach `report`, which lies above the layers that make them."""

from importlib import import_module
from typing import Any


def reporting(module: str) -> Any:
    return import_module(f"sociolect.report.{module}")


class Displayed:
    """A result that prints as the command shows it, and as tables in Jupyter."""

    def __repr__(self) -> str:
        return reporting("display").as_text(self)

    def _repr_html_(self) -> str:
        return reporting("display").as_html(self)
