"""How results reach `report`, which lies above the layers that make them."""

from importlib import import_module
from typing import Any


def reporting(module: str) -> Any:
    return import_module(f"sociolect.report.{module}")


class Displayed:
    """A result that prints as the command shows it, and as tables in Jupyter."""

    def __repr__(self) -> str:
        return reporting("terminal").as_text(reporting("display").contents(self))

    def _repr_html_(self) -> str:
        return str(reporting("notebook").as_html(reporting("display").contents(self)))

    def details(self) -> "Details":
        """A longer view, to print or to end a notebook's cell with."""
        return Details(self)


class Details(Displayed):
    def __init__(self, result: Displayed) -> None:
        self.result = result
