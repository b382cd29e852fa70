import errno
import sys
from importlib import import_module
from pathlib import Path

import numba
import pytest

import sociolect
from sociolect._base import kernel_cache

KERNEL = """
from sociolect._base.kernels import kernel
from sociolect.zz_between import STEP

@kernel
def add(number):
    return number + STEP
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import a kernel as a new process would. Give its answer, and whether the cache had it."""
    monkeypatch.setattr(sociolect, "__path__", [*sociolect.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "zz_kernel.py").write_text(KERNEL)
    (tmp_path / "zz_between.py").write_text("\nfrom sociolect.zz_constant import STEP")

    def start(step=1):
        (tmp_path / "zz_constant.py").write_text(f"STEP = {step}")
        kernel_cache._edition.cache_clear()
        kernel_cache._read.cache_clear()
        try:
            add = import_module("sociolect.zz_kernel").add
            return add(10), bool(add.stats.cache_hits)
        finally:
            for name in "kernel", "between", "constant":
                del sys.modules[f"sociolect.zz_{name}"]

    return start


def test_a_constant_from_another_file_is_not_kept(start, tmp_path):
    assert [start(), start(), start(2), start(2)] == [(11, 0), (11, 1), (12, 0), (12, 1)]
    assert len(list(tmp_path.glob("__pycache__/*"))) == 1


def test_each_processor_has_its_own_code(start, monkeypatch):
    start()
    with monkeypatch.context() as patch:
        patch.setattr(numba.core.codegen.CPUCodegen, "magic_tuple", lambda _: ("another",))
        assert [start(), start()] == [(11, False), (11, True)]
    assert start() == (11, True)


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[:-99], lambda code: code[:900] + bytes(99) + code[999:]],
)
def test_a_damaged_file_is_compiled_again(start, tmp_path, damage):
    start()
    (path,) = tmp_path.glob("__pycache__/*")
    path.write_bytes(damage(path.read_bytes()))
    assert [start(), start()] == [(11, False), (11, True)]


@pytest.mark.parametrize("failing", [(Path, "write_bytes"), (numba.core.caching.os, "makedirs")])
def test_a_full_disk_only_costs_time(start, monkeypatch, failing):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(*failing, fail)
    assert [start(), start()] == [(11, False), (11, False)]
