"""Floors on the labelled suites, which are not part of the project. Scored through the command, as a user would."""

import re
import subprocess
import sys

import pytest

from tests.support import SHARED, needs_shared

CONTRACT = {"contract faults": 55, "silent": 45, "provenance": 35, "routing": 20}
# For each suite: the least percentage blocked, and the least flagged, by group.
FLOORS = {
    "m3tooleval": ({"call": 90, "shape": 50}, CONTRACT),
    "bfcl": ({"call": 85, "shape": 80}, CONTRACT),
    "nestful": ({}, {}),
    "reports": ({}, {"contract faults": 85}),
    "agentdyn": ({}, {}),
    "idioms": ({"contract faults": 95}, {}),
    "field": ({}, {"contract faults": 75}),
}


@needs_shared
@pytest.mark.parametrize("suite", FLOORS)
def test_suite(suite):
    scorer = [sys.executable, SHARED / "tools" / "score.py", "--command", f"'{sys.executable}' -m contractcheck"]
    table = subprocess.check_output([*scorer, SHARED / "suites" / suite], text=True)
    rows = {
        name: (float(blocked), float(flagged))
        for name, blocked, flagged in re.findall(r"^  (\D+?) +\d+ +([\d.]+)% +([\d.]+)%", table, re.M)
    }
    assert rows["correct"][0] == 0
    assert rows["correct"][1] <= 2
    for column, floors in enumerate(FLOORS[suite]):
        assert {name: rows[name][column] for name, floor in floors.items() if rows[name][column] < floor} == {}
