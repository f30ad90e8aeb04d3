from functools import cache
from pathlib import Path

import pytest

from contractcheck import Checker, load_registry

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
STORE = FIXTURES / "registries" / "store.json"
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not (SHARED / "suites").is_dir(), reason="the labelled suites are not in ../shared")


@cache
def registry(name="store.json"):
    return load_registry(FIXTURES / "registries" / name)


def check(code, task=None, tools="store.json", **options):
    return Checker(registry(tools), **options).check(code, task)


def rules_of(report):
    return [finding.rule for finding in report.findings]


def one_tool(parameter=None, output=None, **entry):
    """A registry with the tool `probe(value)`."""
    inputs = {"type": "object", "properties": {"value": {} if parameter is None else parameter}}
    return load_registry({"tools": [{"name": "probe", "inputSchema": inputs, "outputSchema": output, **entry}]})
