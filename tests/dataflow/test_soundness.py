"""The checker against generated programs. The long profile is `SOUNDNESS_EXAMPLES=5000`."""

import os
import subprocess
import sys

import pytest

from contractcheck.testing.choices import Choices
from tests.support import ROOT
from tests.support.soundness import PROPERTIES, Case

EXAMPLES = int(os.environ.get("SOUNDNESS_EXAMPLES", "60"))

UNDER_ONE_HASH_SEED = """
import json, sys
from contractcheck import fix
from contractcheck.output.formats import text
from contractcheck.testing import simulate
from contractcheck.testing.choices import Choices
from tests.support.rewrites import mutated
from tests.support.soundness import Case

for number in range(int(sys.argv[1])):
    choices = Choices.seeded(number)
    case = Case.drawn(choices)
    for code in (case.program.code, mutated(case.program.sound_code, choices)):
        report = case.checker.check(code, case.program.task)
        print(code, json.dumps(report.to_dict()), fix(case.checker, code, case.program.task, unsafe=True))
        text.write([report], sys.stdout)
    if number % 10 == 0:
        print(json.dumps(simulate(case.checker, case.program.code, runs=8).to_dict()))
"""


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.parametrize("holds", PROPERTIES, ids=lambda each: each.__name__)
def test_property(holds):
    """By seed, so that even a few examples are full-sized, and the same ones on every machine."""
    for number in range(EXAMPLES):
        choices = Choices.seeded(f"{holds.__name__} {number}")
        holds(Case.drawn(choices), choices)


def test_the_same_input_gives_the_same_bytes_under_any_hash_seed():
    def output(seed):
        command = [sys.executable, "-c", UNDER_ONE_HASH_SEED, str(EXAMPLES // 3)]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=True).stdout

    first = output("1")
    assert b"error[" in first
    assert output("2") == first
