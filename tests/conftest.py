import os
from pathlib import Path

import pytest

from sociolect.cli import main


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    folder = os.environ.get("SOCIOLECT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("the real corpora are absent: set SOCIOLECT_DATA to their folder")
    return Path(folder)


@pytest.fixture
def run(capsys):
    """The command, in this process. It must exit with `code`, and gives `out` and `err`."""

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        assert stop.value.code == code, captured.err
        return captured

    return run
