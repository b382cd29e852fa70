import polars as pl
import pytest

import sociolect
from sociolect.io import limits


def read_in_batches(path):
    with sociolect.read_batches(path) as batches:
        return len(batches)


@pytest.mark.parametrize("read", [sociolect.read_corpus, read_in_batches])
@pytest.mark.parametrize("rows", [1, 100])
def test_the_limit_is_on_an_authors_total(read, rows, tmp_path, monkeypatch):
    for name, size in ("PIECE_SIZE", 1000), ("BATCH_SIZE", 3000), ("MAX_AUTHOR_BYTES", 10_000):
        monkeypatch.setattr(limits, name, size)
    within = pl.DataFrame({"author": ["ann", "bot"] * rows, "text": "é" * (5000 // rows)})
    within.write_csv(tmp_path / "within.csv")
    within.vstack(pl.DataFrame({"author": "bot", "text": "x"})).write_csv(tmp_path / "over.csv")
    assert read(tmp_path / "within.csv")
    with pytest.raises(sociolect.SociolectError, match=r"over.csv.*author bot is over.*a sample"):
        read(tmp_path / "over.csv")
