"""A program written against a release keeps working. The JSON files beside this one must never be regenerated."""

import json
from pathlib import Path

import pytest

from release.interface import interface

RELEASES = {path.stem: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*.json")}
pytestmark = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


@pytest.fixture(scope="module")
def today():
    return interface()


def test_every_call_still_binds(release, today):
    for name, then in release["names"].items():
        now = today["names"][name]
        if "bases" in then:
            assert set(then["bases"]) <= set(now["bases"]), name
            continue
        by_position = [each for each in then["parameters"] if each[1] != "KEYWORD_ONLY"]
        assert now["parameters"][: len(by_position)] == by_position, name
        assert [each for each in then["parameters"] if each not in now["parameters"]] == [], name
        assert [each for each in now["parameters"] if each not in then["parameters"] and each[2] is None] == [], name


def test_results_keep_their_attributes(release, today):
    for kind, names in release["attributes"].items():
        assert set(names) <= set(today["attributes"][kind]), kind


def test_every_command_line_still_parses(release, today):
    for command, then in release["commands"].items():
        now = today["commands"][command]
        assert {flag: now.get(flag) for flag in then} == then, command
        assert [flag for flag in now if flag not in then and now[flag]["required"]] == [], command
