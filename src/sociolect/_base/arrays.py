"""Names for the kinds of array that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
# Rows of a table, by position or by a flag for each.
Selection = NDArray[np.integer | np.bool_]
