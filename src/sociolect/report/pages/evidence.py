"""The drawings of a case's page: its ratios on one axis, and its Tippett plot."""

import math
from dataclasses import asdict
from typing import NamedTuple

from sociolect.analysis.explanation import Evidence
from sociolect.report.contents.evidence import omissions, ratio
from sociolect.stats.evidence.verbal_scale import STEPS


class RatioAxis(NamedTuple):
    """From 10 ** -reach to 10 ** reach."""

    reach: int

    def place(self, log10_lr: float) -> str:
        return f"{min(max(0.5 + log10_lr / self.reach / 2, 0), 1):.1%}"

    def width(self, low: float, high: float) -> str:
        return f"{(min(high, self.reach) - max(low, -self.reach)) / self.reach / 2:.1%}"

    def ticks(self) -> list[tuple[int, str]]:
        powers = range(-self.reach, self.reach + 1)
        step = 1 + (self.reach > 3)
        return [(power, ratio(power)) for power in powers if power % step == 0]

    def steps(self) -> list[tuple[float, float]]:
        """The start and end of each step of the verbal scale that is in reach."""
        starts = [math.log10(start) for start in STEPS if start < 10**self.reach]
        return list(zip(starts, [*starts[1:], self.reach], strict=True))


def ratio_axis(evidence: Evidence) -> RatioAxis:
    strengths = [evidence.strength, *(one.strength for _, one in omissions(evidence))]
    ends = [abs(end or 0) for one in strengths for end in (one.log10_lr, one.low, one.high)]
    return RatioAxis(min(max(math.ceil(max(ends)), 2), 4))


def tippett_plot(evidence: Evidence, number: int) -> dict[str, str]:
    from sociolect.report.figures.charts import Chart, tippett  # Matplotlib is slow to import.
    from sociolect.report.pages.svg import inline

    return inline(Chart("Tippett plot", tippett, [asdict(evidence)]), number, 4.2, 2.7)
