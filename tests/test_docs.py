"""Runs the examples in the README and docs/: `console` blocks as commands, `pycon` blocks as doctests.

A command must exit with status 0, unless a comment on its line says otherwise, as in `# status 2`.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import redirect_stderr
from pathlib import Path

import click
import numpy as np
import pytest

import magicenum as me
from magicenum.cli.main import magicenum as group

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# A shell would do nothing to such a command but split it into words, so it needs no process of its own.
PLAIN = re.compile(r"magicenum( [\w.,:=/+-]+| '[^']*')*( +#.*)?")


def run_in_shell(command):
    prelude = 'magicenum() { "$PYTHON" -m magicenum "$@"; }; python() { "$PYTHON" "$@"; }\n'
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", prelude + command],
        env={**os.environ, "PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return result.returncode, result.stdout


def run_in_process(command, cli):
    with redirect_stderr(sys.stdout):
        status, out, _ = cli(*shlex.split(command, comments=True)[1:])
    return status, out


def run_console(block, cli):
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        status, shown = run_in_process(command, cli) if PLAIN.fullmatch(command) else run_in_shell(command)
        assert doctest.OutputChecker().check_output(expected, shown, FLAGS), f"$ {command}\n{shown}"
        stated = re.search(r"#.*\bstatus (\d+)", command)
        assert status == (int(stated[1]) if stated else 0), f"$ {command}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search("```(console|pycon)", page.read_text())], ids=lambda p: p.name
)
def test_examples(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    names = {"me": me, "np": np}
    for kind, block in re.findall(r"^```(console|pycon)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if kind == "console":
            run_console(block, cli)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_every_public_name_is_documented_as_code():
    text = "".join(page.read_text() for page in PAGES)

    def is_shown(name):
        return re.search(rf"\bme\.{name}\b" + (f"|`{name}`" if name[0].isupper() else ""), text)

    assert [name for name in me.__all__ if not (getattr(me, name).__doc__ and is_shown(name))] == []


def test_every_command_and_flag_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    context = click.Context(group)
    commands = {name: group.get_command(context, name) for name in group.list_commands(context)}
    flags = {
        max(each.opts, key=len) for command in commands.values() for each in command.params if each.opts[0][0] == "-"
    }
    spellings = {"--output": " -o ", "--family": " -f "} | {
        f"--{x}": f"--no-{x}" for x in ("lanes", "masks", "symmetry")
    }
    assert [name for name in commands if not re.search(rf"(magicenum |`){name}\b", text)] == []
    assert [flag for flag in flags if spellings.get(flag, flag) not in text] == []


def test_the_oeis_commands_are_those_that_the_benchmark_checks():
    checked = tomllib.loads((ROOT / "bench" / "oeis.toml").read_text())
    shown = re.findall(r"(?m)^\| \[(A\d+)\].*`(.*)` \| (\d+) \|$", (ROOT / "docs" / "sequences.md").read_text())
    assert shown
    for name, command, last in shown:
        row = checked[name]
        assert (command, int(last)) == (row["command"], row.get("last", row["offset"] + len(row["terms"].split()) - 1))
