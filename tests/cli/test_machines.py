"""The command on other systems, and when its session ends."""

import io
import os
import signal
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
import typer.core

from sociolect.cli import main
from sociolect.io import limits
from sociolect.profiler.monolingual import MonolingualModel

STORED = Path(__file__).parent.parent / "models" / "format-1"
MODEL, POSTS = str(STORED / "stack.sociolect"), str(STORED / "made-up-posts.csv")


def exit_code(arguments):
    with pytest.raises(SystemExit) as ending:
        main(arguments)
    return ending.value.code


@pytest.mark.parametrize(
    ("name", "handler", "code"),
    [
        ("SIGHUP", signal.SIG_DFL, 129),
        ("SIGTERM", signal.SIG_DFL, 143),
        ("SIGHUP", signal.SIG_IGN, 0),
    ],
)
def test_a_signal_leaves_no_text_behind(name, handler, code, tmp_path, monkeypatch):
    number, score, spilled = getattr(signal, name), MonolingualModel.score, []

    def interrupted(*arguments):
        spilled.extend(tmp_path.rglob("*.arrow"))
        assert signal.getsignal(number) != signal.SIG_DFL
        os.kill(os.getpid(), number)
        return score(*arguments)

    monkeypatch.setattr(limits, "BATCH_SIZE", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(MonolingualModel, "score", interrupted)
    earlier = signal.signal(number, handler)
    try:
        assert exit_code(["predict", MODEL, POSTS]) == code
        assert signal.getsignal(number) == handler
    finally:
        signal.signal(number, earlier)
    assert spilled and not list(tmp_path.iterdir())


def test_output_in_a_windows_code_page_becomes_utf_8(tmp_path, monkeypatch):
    pl.DataFrame({"author": "我", "text": ["so lovely 😊"]}).write_csv(tmp_path / "one.csv")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert exit_code(["explain", MODEL, str(tmp_path / "one.csv"), "--author", "我"]) == 0
    sys.stdout.flush()
    assert "我" in sys.stdout.buffer.getvalue().decode()


def test_on_windows_a_pattern_reaches_the_reader_whole(tmp_path, monkeypatch, capsys):
    for author in "ab":
        pl.DataFrame({"author": author, "text": ["words"]}).write_csv(tmp_path / f"{author}.csv")
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["sociolect", "predict", MODEL, str(tmp_path / "*.csv")])
    monkeypatch.setattr("gc.freeze", lambda: None)
    assert exit_code(None) == 0
    assert pl.read_csv(capsys.readouterr().out.encode())["author"].to_list() == ["a", "b"]


def test_a_lack_of_memory_is_named(monkeypatch, capsys):
    monkeypatch.setattr(MonolingualModel, "score", lambda *_: bytearray(1 << 62))
    assert exit_code(["predict", MODEL, POSTS]) == 2
    assert "not enough memory" in capsys.readouterr().err
