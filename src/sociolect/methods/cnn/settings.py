"""The network's shape, and how it is trained."""

from dataclasses import dataclass, field
from typing import Literal

from sociolect._base.errors import SociolectError


@dataclass(frozen=True)
class Settings:
    """The paper tries lengths of 50 to 300, widths from 1,2,3 to 4,5,6, and up to 3,000 filters.

    It does not state the dimensions, the activation or `min_df`, nor that all links are one token
    and that a token parts documents. With a mask for each word, a word meets the filters once.
    """

    input: Literal["word", "char"] = "word"
    length: int = field(default=200, metadata={"range": (1, 10_000)})
    widths: tuple[int, ...] = field(default=(1, 2, 3), metadata={"range": (1, 20)})
    filters: int = field(default=1500, metadata={"range": (1, 20_000)})
    dimensions: int = field(default=300, metadata={"range": (1, 4096)})
    vectors: str | None = None
    min_df: int = 2
    dropout: float = field(default=0.25, metadata={"range": (0, 0.95)})
    dropout_per: Literal["word", "token"] = "word"
    learning_rate: float = field(default=0.001, metadata={"range": (1e-6, 1)})
    batch: int = field(default=32, metadata={"range": (1, 4096)})
    epochs: int = 100
    patience: int = 2

    def __post_init__(self) -> None:
        if not 0 < len(self.widths) <= self.filters:
            raise SociolectError(
                f"filters={self.filters} cannot be shared among {len(self.widths)} widths. Give "
                "one or more widths and at least a filter for each, as in widths=1,2,3."
            )
        if self.vectors and self.input == "char":
            raise SociolectError(
                f"{self.vectors} has vectors for words, but input=char reads character bigrams. "
                "Leave out one of the two settings."
            )

    def filters_by_width(self) -> list[tuple[int, int]]:
        """Each width with its even share of the filters."""
        share, extra = divmod(self.filters, len(self.widths))
        return [(width, share + (place < extra)) for place, width in enumerate(self.widths)]
