"""The fitted regressions of an n-gram member, in two bytes for each feature and regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers, shaped
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.lanes import LANES, lane_rows, load, multiply, multiply_add, splat, store
from sociolect._base.sparse import SparseRows
from sociolect.methods.base import State
from sociolect.solvers.products import Lanes
from sociolect.solvers.ridge import inverse_root

_LARGEST, _ONE, _TINY = np.array([127, 1, 1e-30], np.float32)
_LOOK_AHEAD = np.uint64(64)


@dataclass(frozen=True)
class WeightTable:
    """A text's row is scaled by `roots ** 2`, brought to unit length, and meets `weights * units`.

    Since the row has unit length, rounding the weights moves a score by about 0.3 units, whatever
    the text. The fourth root of the importance spreads its wide range over a byte.
    """

    cells: NDArray  # blocks of LANES columns × features × (weights, roots) × LANES
    units: Floats32  # of each column

    @classmethod
    def blank(cls, features: int, width: int, dtype: type = np.int8) -> Self:
        blocks = -(-width // LANES)
        cells = lane_rows(blocks * features * 2, dtype=dtype).reshape(blocks, features, 2, LANES)
        return cls(cells, np.zeros(width, np.float32))

    def enter(self, columns: slice, weights: Lanes, importance: Lanes) -> None:
        """Round a block's columns, from the first lanes of a ridge fit."""
        units = _round(weights, importance, self.cells[columns.start // LANES])
        self.units[columns] = units[: columns.stop - columns.start]

    def apply(self, rows: SparseRows) -> tuple[Floats32, Floats32]:
        """The rows' sums, and the scales that bring the rows to unit length."""
        sums, squares = np.zeros((2, len(self.cells), len(rows.starts), LANES), np.float32)
        for cells, own_sums, own_squares in zip(self.cells, sums, squares, strict=True):
            _apply(rows, cells.reshape(-1, LANES), own_sums, own_squares)
        return self._joined(sums) * self.units, inverse_root(self._joined(squares))

    def __getitem__(self, features: Integers) -> Floats32:
        """What a value of 1 adds to the sums."""
        cells = self._joined(self.cells[:, features]).astype(np.float32)
        return cells[:, 0] * np.square(cells[:, 1]) * self.units

    def _joined(self, blocks: NDArray) -> NDArray:
        return np.concatenate(blocks, axis=-1)[..., : len(self.units)]

    def state(self) -> State:
        cells = self._joined(self.cells)
        return {"weights": cells[:, 0], "roots": cells[:, 1], "units": self.units}

    @classmethod
    def restore(cls, state: State, features: int, width: int) -> Self:
        weights, roots = (shaped(state[key], features, width) for key in ("weights", "roots"))
        table = cls.blank(features, width, np.int8 if weights.dtype == np.int8 else np.float32)
        table.units[:] = shaped(state["units"], width)
        for start, cells in zip(range(0, width, LANES), table.cells, strict=True):
            for place, values in enumerate([weights, roots]):
                own = np.asarray(values[:, start : start + LANES], cells.dtype)
                whole_row = f"V{own.shape[1] * own.itemsize}"  # NumPy is slow over short rows.
                cells[:, place, : own.shape[1]].view(whole_row)[:] = own.view(whole_row)
        return table


@kernel
def _round(weights: Lanes, importance: Lanes, cells: NDArray[np.int8]) -> Floats32:
    """Fill the cells, and give the units."""
    heaviest, largest = np.full(LANES, _TINY), np.full(LANES, _TINY)
    for feature in range(len(cells)):
        for lane in range(LANES):
            heaviest[lane] = max(heaviest[lane], importance[feature, lane])
    for feature in range(len(cells)):
        for lane in range(LANES):
            share = importance[feature, lane] / heaviest[lane]
            root = max(np.rint(_LARGEST * np.sqrt(np.sqrt(share))), _ONE)
            cells[feature, 1, lane] = root if share > 0 else 0
            largest[lane] = max(largest[lane], abs(weights[feature, lane]) / (root * root))
    for feature in range(len(cells)):
        for lane in range(LANES):
            root = max(np.float32(cells[feature, 1, lane]), _ONE)
            weight = weights[feature, lane] / (root * root) / largest[lane]
            cells[feature, 0, lane] = np.rint(_LARGEST * weight)
    for lane in range(LANES):
        largest[lane] *= _LARGEST / np.sqrt(heaviest[lane])
    return largest


@kernel
def _apply(rows: SparseRows, cells: NDArray, sums: Lanes, squares: Lanes) -> None:
    starts, ends, columns, values, _ = rows
    last = np.uint64(len(columns) - 1)
    for row in range(len(starts)):
        total, square = splat(0), splat(0)
        for entry in range(starts[row], ends[row]):
            prefetch(cells, np.int64(columns[min(entry + _LOOK_AHEAD, last)]) * 2 * LANES)
            place = 2 * np.int64(columns[entry])
            root = load(cells, place + 1)
            scaled = multiply(splat(values[entry]), multiply(root, root))
            total = multiply_add(scaled, load(cells, place), total)
            square = multiply_add(scaled, scaled, square)
        store(sums, row, total)
        store(squares, row, square)
