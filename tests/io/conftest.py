import pytest

from sociolect.io import read_corpus


@pytest.fixture
def read(tmp_path):
    """Read some content from a file whose name says nothing about its format."""

    def read(content, name="posts.dat", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(tmp_path / name, **options)

    return read
