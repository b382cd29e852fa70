"""Whether a text is like those a model was trained on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sociolect.features.style import SCRIPTS, style_profiles

__all__ = ["Familiarity", "style_profiles"]


@dataclass(frozen=True)
class Familiarity:
    scripts: NDArray[np.bool_]

    @classmethod
    def fit(cls, profiles: NDArray[np.float32], sizes: NDArray, owners: NDArray) -> Self:
        letters = profiles[:, SCRIPTS].sum(axis=0)
        return cls(letters >= 0.01 * letters.sum())

    def unfamiliar(self, profiles: NDArray[np.float32], sizes: NDArray) -> NDArray[np.bool_]:
        letters = profiles[:, SCRIPTS]
        return letters @ ~self.scripts > letters @ self.scripts + 5

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**state)
