"""Runs the examples in the README and docs/: `console` blocks in a shell, `pycon` blocks as doctests.

A command must exit with status 0, unless a comment on its line says otherwise, as in `# status 2`.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import magicenum as me

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    prelude = 'magicenum() { "$PYTHON" -m magicenum "$@"; }; python() { "$PYTHON" "$@"; }\n'
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        environment = {**os.environ, "PYTHON": sys.executable}
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", prelude + command],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert doctest.OutputChecker().check_output(expected, result.stdout, FLAGS), f"$ {command}\n{result.stdout}"
        status = re.search(r"#.*\bstatus (\d+)", command)
        assert result.returncode == (int(status[1]) if status else 0), f"$ {command}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search("```(console|pycon)", page.read_text())], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    names = {"me": me, "np": np}
    for kind, block in re.findall(r"^```(console|pycon)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if kind == "console":
            run_console(block)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_loads_and_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert [name for name in me.__all__ if not (getattr(me, name).__doc__ and re.search(rf"\b{name}\b", text))] == []
