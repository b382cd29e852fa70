"""The settings of `liwc`, and the selection of features that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus.columns import column_key

# The paper does not print its manual list. These are the markers of gender and age that its
# introduction cites, under our names and then under LIWC's.
_MANUAL = """
    long_words personal_pronoun i article preposition past future affect positive_emotion
    negative_emotion family friend sexual eating work money sport tv
    sixltr bigwords ppron prep preps focuspast focusfuture posemo negemo emo_pos emo_neg friends
    ingest food job sports
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Settings:
    dictionary: str | None = None
    selection: Literal[
        "auto", "rfe", "information-gain", "odds-ratio", "forward-backward", "manual", "none"
    ] = "auto"
    categories: tuple[str, ...] | None = None
    size: int | None = None
    classifier: Literal["svm", "lda"] = "svm"
    nu: float = field(default=0.01, metadata={"range": (0.0001, 1)})

    def __post_init__(self) -> None:
        if self.categories and self.selection not in ("auto", "manual"):
            raise SociolectError(
                f"The setting categories is a manual selection, but selection is {self.selection}. "
                "Leave one of them out."
            )

    def candidates(self, names: Sequence[str]) -> Integers:
        """Every column, or those of the manual selection."""
        from sociolect.features.selection import find_columns

        if not (self.categories or self.selection == "manual"):
            return np.arange(len(names))
        wanted = self.categories or [name for name in names if column_key(name) in _MANUAL]
        if not wanted:
            raise SociolectError(
                "None of the usual categories is here. Choose with "
                f"{option('settings', 'categories=A,B')} among: {listing(names, 100)}."
            )
        return find_columns(wanted, names, "The setting categories: the table of rates")

    def selector(self, is_numeric: bool, seed: int) -> Any:
        """The transformer that chooses among the candidates, or None to keep them all."""
        from sociolect.features import selection

        if self.categories or self.selection in ("manual", "none"):
            return None
        kind = {
            "auto": selection.ForwardBackwardSelector if is_numeric else selection.SvmRfeSelector,
            "rfe": selection.SvmRfeSelector,
            "information-gain": selection.InformationGainSelector,
            "odds-ratio": selection.OddsRatioSelector,
            "forward-backward": selection.ForwardBackwardSelector,
        }[self.selection]
        return kind(self.size, self.classifier, self.nu, random_state=seed)
