"""The step from schemas to shapes, checked against the official JSON Schema test suite."""

import json
from collections import Counter

import pytest

from contractcheck import Checker, Registry
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.schema import Schema
from tests.support import SHARED

SUITE = SHARED / "schemas" / "json-schema-test-suite"
pytestmark = pytest.mark.skipif(not SUITE.is_dir(), reason="the JSON Schema test suite is not in ../shared")


def checker_for(schema):
    """Each case's schema is a document of its own, as its references expect."""
    parameter = Parameter("value", Schema.of(schema), required=True)
    return Checker(Registry([Tool("probe", "", (parameter,), Schema.of({}))]))


@pytest.fixture(scope="module")
def outcomes():
    found = []
    for path in sorted(SUITE.glob("*.json")):
        for group in json.loads(path.read_text(encoding="utf-8")):
            checker = checker_for(group["schema"])
            for case in group["tests"]:
                verdict = checker.check(f"probe({case['data']!r})").verdict
                found.append((case["valid"], verdict, f"{path.name}: {group['description']}: {case['description']}"))
    return found


def test_a_valid_instance_is_never_an_error(outcomes):
    assert [name for is_valid, verdict, name in outcomes if is_valid and verdict == "fail"] == []


def test_most_invalid_instances_are_caught(outcomes):
    verdicts = Counter(verdict for is_valid, verdict, _ in outcomes if not is_valid)
    print(f"{len(outcomes) - verdicts.total()} valid instances; {verdicts.total()} invalid ones: {dict(verdicts)}")
    assert verdicts["fail"] >= 0.8 * verdicts.total()
