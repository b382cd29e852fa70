"""The words, phrases or categories that go with a label, other things being equal."""

from sociolect.analysis.correlation.examples import HIDDEN, Example
from sociolect.analysis.correlation.regression import correlate
from sociolect.analysis.correlation.result import (
    FALSE_DISCOVERY_RATE,
    IS_FINDING,
    Correlations,
    Side,
)

__all__ = [
    "FALSE_DISCOVERY_RATE",
    "HIDDEN",
    "IS_FINDING",
    "Correlations",
    "Example",
    "Side",
    "correlate",
]
