"""Age bands from different sources, which are not classes until they stop overlapping."""

import math
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing
from sociolect.corpus.columns import map_option

_AGE_COLUMN = re.compile(r"(?<![a-z])age(?![a-z])|agegroup|ageband", re.I)
_BAND = re.compile(r"(\d{1,3})(?:-(\d{1,3})|-xx|\+)")


class _Band(NamedTuple):
    low: float
    high: float
    label: str


def check_bands(
    source: str, name: str, classes: Iterable[str], exact: Collection[float] = ()
) -> None:
    """Refuse age bands that overlap, or that stand beside exact ages, and propose a `--map`."""
    matches = [match for label in classes if (match := _BAND.fullmatch(label))]
    bands = sorted(
        _Band(float(match[1]), float(match[2] or math.inf), match[0]) for match in matches
    )
    if not bands or not _AGE_COLUMN.search(name):
        return
    if exact:
        ranges = [f"{low:g}..{_end(high, '')}={label}" for low, high, label in bands]
        raise SociolectError(
            f"{source}: {name} mixes exact ages with the bands {listing(b.label for b in bands)}. "
            f"Put the ages into bands with {map_option(name, ';'.join([*ranges, '..=NA']))}, "
            "which leaves out those that fit none."
        )
    overlaps = [group for group in _overlapping_groups(bands) if len(group) > 1]
    if overlaps:
        merges = [
            f"{','.join(band.label for band in group)}="
            f"{group[0].low:g}-{_end(max(band.high for band in group), 'xx')}"
            for group in overlaps
        ]
        raise SociolectError(
            f"{source}: the {name} bands {listing(b.label for group in overlaps for b in group)} "
            f"overlap. Merge them with {map_option(name, ';'.join(merges))}."
        )


def _overlapping_groups(bands: list[_Band]) -> list[list[_Band]]:
    """Runs of sorted bands. Bands that only touch, like 20-30 and 30-40, stay apart."""
    groups: list[list[_Band]] = []
    for band in bands:
        if groups and band.low < max(earlier.high for earlier in groups[-1]):
            groups[-1].append(band)
        else:
            groups.append([band])
    return groups


def _end(high: float, open_end: str) -> str:
    return open_end if math.isinf(high) else f"{high:g}"
