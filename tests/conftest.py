import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    folder = os.environ.get("SOCIOLECT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("the real corpora are absent: set SOCIOLECT_DATA to their folder")
    return Path(folder)
