import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from sociolect.stats.multiple_testing import benjamini_hochberg, holm


@pytest.mark.parametrize(("adjust", "method"), [(holm, "holm"), (benjamini_hochberg, "fdr_bh")])
@pytest.mark.parametrize("count", [1, 5, 200])
def test_against_statsmodels(adjust, method, count):
    p_values = (np.random.default_rng(count).random(count) ** 4).round(3)  # Rounding makes ties.
    assert adjust(p_values) == pytest.approx(multipletests(p_values, method=method)[1])
