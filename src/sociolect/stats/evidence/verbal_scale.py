"""Words for the strength of evidence.

The steps are those that the European Network of Forensic Science Institutes gives as an example in
its Guideline for Evaluative Reporting in Forensic Science (2015).
"""

from math import log10

SOURCE = "ENFSI Guideline for Evaluative Reporting in Forensic Science, 2015"
# The ratio at which each step begins. Below the first, evidence tells nothing.
STEPS = {
    2: "weak",
    10: "moderate",
    100: "moderately strong",
    1_000: "strong",
    10_000: "very strong",
    1_000_000: "extremely strong",
}


def verbal_step(log10_ratio: float) -> str | None:
    """The same for a ratio and its inverse."""
    reached = [words for start, words in STEPS.items() if abs(log10_ratio) >= log10(start)]
    return reached[-1] if reached else None
