"""The true labels of some authors, and the weights with which those stand for the others."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from sociolect._base.arrays import Floats, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus import Corpus, Target
from sociolect.corpus.columns import (
    PAN_TARGETS,
    column_key,
    map_option,
    no_such_column,
    split_target,
)
from sociolect.corpus.labels.maps import parse_maps
from sociolect.corpus.labels.spelling import check_separators, to_number
from sociolect.io import ReadOptions
from sociolect.io.reading import corpus_of_pieces
from sociolect.io.sheets import OWN_COLUMNS, STRATUM, STRATUM_SIZE, WEIGHT, read_sheet
from sociolect.stats.prediction_powered.estimator import Sampling

FEWEST_LABELS, _FEWEST_GROUPS = 10, 5


def shortage(sampling: Sampling) -> str | None:
    """Why these labels are too few for an interval."""
    if len(sampling.labelled) < FEWEST_LABELS:
        return f"fewer than {FEWEST_LABELS} authors have a label"
    if len(np.unique(sampling.groups[sampling.labelled])) < _FEWEST_GROUPS:
        return f"the labelled authors are in fewer than {_FEWEST_GROUPS} groups"
    return None


class Labels:
    """A table of labels, a filled-in sheet, a PAN truth file, or a Corpus with targets."""

    def __init__(self, given: Any, options: Mapping[str, Any]) -> None:
        if isinstance(given, Corpus):
            self.corpus, columns = given, list(map(column_key, given.targets))
        else:
            reading = replace(ReadOptions(**options), scoring=True, unlabelled=True, rates=False)
            self.corpus = corpus_of_pieces([], read_sheet(given, reading), reading)
            columns = self.corpus.columns
        self.name, self.rules = self.corpus.name, parse_maps(ReadOptions(**options).maps)
        self.columns = [name for name in columns if name not in OWN_COLUMNS]

    def __contains__(self, name: str) -> bool:
        return column_key(name) in self.columns

    def target(self, request: str, classes: tuple[str, ...] = ()) -> Target:
        """A column, as `name`, `name:class` or `name:number`. A model's `classes` come first."""
        name = split_target(request)[0]
        self._require(name)
        target = self.corpus.target(request)
        for label in target.classes:
            if (bare := label.rstrip(".,; ")) != label and bare in target.classes:
                raise SociolectError(
                    f"{self.name}: {name} has both {bare!r} and {label!r}, which looks like a "
                    f"typing slip. Correct it, or add {map_option(name, f'{label}={bare}')}."
                )
        if not classes:
            return target
        if target.classes and not set(classes) & set(target.classes):
            raise SociolectError(
                f"{self.name}: the labels of {name} ({listing(target.classes)}) are none of the "
                f"model's classes ({listing(classes)}). Convert them with {option('maps')}."
            )
        every = (*classes, *(one for one in target.classes if one not in classes))
        places = np.array([*map(every.index, target.classes), np.nan])
        return Target(name, every, places[np.nan_to_num(target.values, nan=-1).astype(int)])

    def default_targets(self) -> list[str]:
        """The columns with PAN's names or the only one, and of a sheet all that are filled in."""
        columns = [name for name in self.columns if name not in ("lang", "genre")]
        filled = [name for name in columns if self.has_value(name).any()]
        if not filled:
            raise SociolectError(
                f"{self.name} has no labels yet. Fill in {listing(columns) or 'a new column'} for "
                f"at least {FEWEST_LABELS} authors."
            )
        if len(filled) == 1 or STRATUM_SIZE in self.corpus.columns:
            return [name for name in filled if not self._is_remarks(name)] or filled
        if named := [name for name in filled if name in PAN_TARGETS]:
            return named
        raise SociolectError(
            f"{self.name} has several columns: {listing(filled, 30)}. Choose among them with "
            f"{option('targets')}."
        )

    def _is_remarks(self, name: str) -> bool:
        """Whether a column has words that mostly differ, as a coder's notes do."""
        cells = [cell for cell in self.corpus.column(name) if cell]
        return 2 * len({cell for cell in cells if to_number(cell) is None}) > len(cells)

    def _require(self, name: str) -> None:
        if name not in self:
            raise SociolectError(
                f"{no_such_column(self.name, name, self.columns)} Name one of these with "
                f"{option('targets')}."
            )

    def has_value(self, name: str) -> Mask:
        self._require(name)
        return np.array([cell is not None for cell in self.corpus.column(name)])

    def weights(self, labelled: Mask) -> Floats:
        """Those of the labelled rows. In each stratum they also stand for the blank rows."""
        if WEIGHT not in self.corpus.columns and self.stratum_sizes is None:
            return np.ones(labelled.sum())
        weights = self._numbers(WEIGHT) if WEIGHT in self.corpus.columns else np.ones(len(labelled))
        sizes = np.zeros(len(labelled)) if self.stratum_sizes is None else self.stratum_sizes
        lacking = labelled & (np.isnan(weights) | np.isnan(sizes))
        if lacking.any():
            raise SociolectError(
                f"{self.name}: there is a label but no {WEIGHT} or {STRATUM_SIZE} for "
                f"{listing(np.array(self.corpus.authors)[lacking], 3)}. Fill it in, or remove "
                "authors who were not drawn for the sample."
            )
        names = self.corpus.column(STRATUM) if STRATUM in self.corpus.columns else []
        strata: dict[tuple[str | None, float], list[int]] = {}
        for row in np.flatnonzero(~np.isnan(weights + sizes)).tolist():
            strata.setdefault((names[row] if names else None, sizes[row]), []).append(row)
        for (name, size), rows in strata.items():
            if not labelled[rows].any():
                raise SociolectError(
                    f"{self.name}: nobody in the {STRATUM} {listing([name or '(unnamed)'])} has a "
                    "label, so nobody stands for its authors. Label some of them."
                )
            weights[rows] *= (size or weights[rows].sum()) / (weights[rows] @ labelled[rows])
        return weights[labelled]

    @cached_property
    def stratum_sizes(self) -> Floats | None:
        """For each row of a sheet, the number of authors from whom it was drawn."""
        if STRATUM_SIZE not in self.corpus.columns:
            return None
        sizes = self._numbers(STRATUM_SIZE)
        if (sizes % 1 > 0).any():
            raise SociolectError(
                f"{self.name}: a {STRATUM_SIZE} is no whole number. Save that column without "
                "thousands separators."
            )
        return sizes

    def _numbers(self, column: str) -> Floats:
        cells = self.corpus.column(column)
        # Weights that are rescaled to their stratum's size are right however a comma is meant.
        if column == STRATUM_SIZE or self.stratum_sizes is None:
            check_separators(self.name, column, filter(None, cells))
        numbers = [np.nan if cell is None else to_number(cell.lower()) or 0 for cell in cells]
        for author, cell, number in zip(self.corpus.authors, cells, numbers, strict=True):
            if number <= 0:
                raise SociolectError(
                    f"{self.name}: the {column} of {listing([author])} is {listing([cell])}. "
                    "Give a number above 0, without thousands separators."
                )
        return np.array(numbers, np.float64)
