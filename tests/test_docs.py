import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import sociolect
from sociolect.cli import app
from sociolect.methods import NAMES, method_class
from sociolect.methods.settings import setting_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OPTIONS = {
    name: {flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"}
    for name, command in get_command(app).commands.items()
}


@pytest.mark.parametrize("guide", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda path: path.stem)
def test_a_guides_commands_run(guide, tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", guide.read_text(), re.S))
    assert script.count("sociolect") > 3
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert b"Cannot tell" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_page_shows_only_real_options_and_links(page):
    text = page.read_text().replace("\\\n", " ")
    for command, rest in re.findall(r"^(?:\.venv/bin/)?sociolect (\w+)(.*)", text, re.M):
        if command in OPTIONS:
            assert set(re.findall(r" (--?[a-z][\w-]*)", rest)) <= OPTIONS[command]
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists()


def test_every_option_and_setting_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    flags = set().union(*OPTIONS.values()) - {"--output"}
    assert not {flag for flag in flags if flag not in manual}
    for name in NAMES:
        section = (
            (ROOT / "docs/methods.md").read_text().split(f"\n## `{name}`")[1].split("\n## ")[0]
        )
        assert not [
            one for one in setting_names(method_class(name).Settings) if f"`{one}`" not in section
        ]


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(
        "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)),
        names,
    )
    assert names["table"].height == 2
    assert not [
        name for name in sociolect.__all__ if name not in (ROOT / "docs/python.md").read_text()
    ]
