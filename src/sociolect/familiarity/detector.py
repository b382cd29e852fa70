"""Whether a text is like those that a model was trained on, in any of its genres."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers, Mask
from sociolect.familiarity.masked import lacks_common_words
from sociolect.familiarity.style import CHARACTERS, HABITS, count_style
from sociolect.familiarity.usual_style import UsualStyle, squared_gaps

__all__ = ["Familiarity", "count_style"]

_FEWEST_OF_A_GENRE, _MOST_GENRES = 10, 8
# In variances between authors. One gender or variety lies within 0.1 of the rest of its genre.
_LARGEST_SHIFT = 0.25


@dataclass(frozen=True)
class Familiarity:
    styles: list[UsualStyle]  # the commonest genre first; none if there was too little text

    @classmethod
    def fit(
        cls, style_counts: Floats32, sizes: NDArray, owners: NDArray, genres: NDArray | None = None
    ) -> Self:
        """The rows are whole authors and then excerpts; `owners` gives each row's author.

        With `genres`, a number for each author, a rare genre is as familiar as a common one.
        """
        written = sizes > 0
        authors = np.unique(owners[written])
        if len(authors) < 2:
            return cls([])
        kinds = _kinds(np.zeros(len(authors)) if genres is None else genres[authors])
        members = (written & np.isin(owners, authors[kinds == kind]) for kind in np.unique(kinds))
        return cls([UsualStyle.fit(style_counts[rows], owners[rows]) for rows in members])

    def unfamiliar(self, style_counts: Floats32, sizes: NDArray, are_masked: bool = False) -> Mask:
        """Which texts are unlike those of every training genre. An empty text is not."""
        flags = (sizes > 0) & bool(self.styles)
        for style in self.styles:
            if flags.any():
                own = style_counts[flags]
                foreign = are_masked and lacks_common_words(own, style.norms.rates)
                flags[flags] = style.unfamiliar(own) | foreign
        return flags

    def shifted(self, total: Floats, authors: int) -> bool:
        """Whether some authors, whose style_counts add up to `total`, write differently on average.

        This shows a change of genre that is too small to make any one of them unfamiliar.
        """
        if not self.styles:
            return False
        from scipy.optimize import nnls

        # The authors may be any mix of the training genres: take the mix that is nearest.
        rates = np.array([style.norms.rates for style in self.styles])
        variances = np.array([style.variances() for style in self.styles])
        counts, length = total[HABITS], max(total[CHARACTERS], 1)
        weights = 1 / np.sqrt(variances.mean(axis=0) * rates.mean(axis=0))
        mix = nnls((rates * weights).T, counts / length * weights)[0] + 1e-9
        mix /= mix.sum()
        gaps = (squared_gaps(counts, length * mix @ rates) - 0.25) / length
        chance = 4 / authors + mix @ [2 / style.authors for style in self.styles]
        return bool(np.mean(gaps / (mix @ variances)) > _LARGEST_SHIFT + chance)


def _kinds(genres: NDArray) -> Integers:
    """Number the genres by size. The smallest are one kind, or if still few join the largest."""
    _, genre_of, counts = np.unique(genres, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    small = (counts < _FEWEST_OF_A_GENRE) | (ranks >= _MOST_GENRES)
    ranks[small] = _MOST_GENRES if counts[small].sum() >= _FEWEST_OF_A_GENRE else 0
    return ranks[genre_of]
