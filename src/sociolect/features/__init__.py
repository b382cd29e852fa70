"""scikit-learn transformers for your own pipelines.

Each is imported on first use, so that the default method never waits for scikit-learn.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "NgramVectorizer": "ngrams",
    "CategoryCounter": "categories",
    "SvmRfeSelector": "selection",
    "InformationGainSelector": "selection",
    "OddsRatioSelector": "selection",
    "ManualSelector": "selection",
    "ForwardBackwardSelector": "selection",
    "SecondOrderAttributes": "soa",
    "LatentSemantics": "lsa",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
