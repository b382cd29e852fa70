"""The one number that an explanation accounts for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from sociolect._base.arrays import Floats, softmax
from sociolect.methods.base import weighted_sum
from sociolect.stats.calibration.calibrators import Calibration, NumberCalibration
from sociolect.stats.evidence.hypotheses import Hypotheses


@dataclass(frozen=True)
class Readout:
    """A linear map from a method's scores to log10 odds, a log10 ratio or a number.

    It is the calibration for a text of one length, before any of its limits.
    """

    weights: Floats  # outputs × score columns
    offset: float

    @classmethod
    def of(cls, calibration: Calibration, size: int, ranking: NDArray) -> "Readout":
        """For classes, the odds are those of the first in `ranking` against the second."""
        (weights,), (offsets,) = calibration.blend.at(np.array([size]))
        if isinstance(calibration, NumberCalibration):
            offset = calibration.mean + calibration.deviation * offsets[0]
            return cls(calibration.deviation * weights[None], float(offset))
        contrast = np.zeros(len(offsets))
        contrast[ranking[:2]] = np.array([1, -1]) / np.log(10)
        offset = contrast @ (offsets + np.log(calibration.prior))
        return cls(np.outer(contrast, weights), float(offset))

    @classmethod
    def of_ratio(
        cls, calibration: Calibration, size: int, hypotheses: Hypotheses, scores: NDArray
    ) -> "Readout":
        """Against several classes the ratio is not linear: this is its tangent at these scores."""
        (weights,), (offsets,) = calibration.blend.at(np.array([size]))
        shares = softmax((scores @ weights + offsets)[hypotheses.others])
        contrast = np.zeros(len(offsets))
        contrast[hypotheses.first], contrast[hypotheses.others] = 1, -shares
        offset = contrast @ offsets + np.log(len(shares)) - entr(shares).sum()
        return cls(np.outer(contrast, weights) / np.log(10), float(offset / np.log(10)))

    def amounts(self, scores: NDArray) -> Floats:
        """What parts of scores, or changes in them, come to."""
        return weighted_sum(scores, self.weights)
