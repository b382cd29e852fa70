import pytest

from sociolect._base.parallel import JOBS_VARIABLE, thread_map


@pytest.mark.parametrize(("jobs", "ahead", "most"), [("1", 1, 0), ("8", 1, 1), ("3", None, 6)])
def test_results_keep_their_order_and_few_items_are_read_ahead(jobs, ahead, most, monkeypatch):
    monkeypatch.setenv(JOBS_VARIABLE, jobs)
    items = iter(range(50))
    results = thread_map(str, items, ahead)
    assert [next(results), next(results)] == ["0", "1"]
    assert next(items) == 2 + most
