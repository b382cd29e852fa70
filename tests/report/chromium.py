"""Headless Chromium, to see a page as its readers do."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Chromium will not start as root with its sandbox.
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]

# A page may hold no script, so the script stands in another page that frames it.
_PROBE = """<!doctype html><meta charset="utf-8"><pre></pre>
<iframe src="{address}" width="{width}" height="800" onload="{script}"></iframe>"""


def chromium(page, *flags):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on PATH: install the package chromium")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *FLAGS, f"--user-data-dir={profile}", *flags, page.as_uri()]
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()


def ask(page, width=1000, **questions):
    """The values of JavaScript expressions, in which `all(selector)` gives the page's elements."""
    script = f"""
        const page = this.contentDocument, view = this.contentWindow;
        const all = selector => [...page.querySelectorAll(selector)];
        const answers = {{{", ".join(f"{name}: {code}" for name, code in questions.items())}}};
        document.querySelector('pre').textContent = JSON.stringify(answers);"""
    probe = page.with_name(f"probe-{page.name}")
    filled = _PROBE.format(address=page.as_uri(), width=width, script=html.escape(script))
    probe.write_text(filled, encoding="utf-8")
    dom = chromium(probe, "--allow-file-access-from-files", "--dump-dom")
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
