import numpy as np
import pytest

from sociolect.stats.intervals import Bootstrap, percentile_interval


def test_intervals_cover_when_groups_err_together():
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(30), 5)
    bootstrap = Bootstrap(groups)
    intervals = [
        bootstrap.proportion(1.0 * (generator.random(30) < 0.7)[groups]) for _ in range(400)
    ]
    assert 0.92 < np.mean([low <= 0.7 <= high for _, low, high in intervals]) < 0.99


@pytest.mark.parametrize("count", [4, 6, 12])
def test_resampling_few_groups_raises_no_more_false_alarms(count):
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(count), 10)
    bootstrap = Bootstrap(groups)
    found = [
        percentile_interval(bootstrap.draws(generator.normal(size=count)[groups]))
        for _ in range(400)
    ]
    assert np.mean([low > 0 or high < 0 for _, low, high in found]) < 0.09
