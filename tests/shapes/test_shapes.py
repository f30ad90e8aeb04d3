"""Schemas whose keywords shapes do not express, or that are not understood."""

import pytest

from contractcheck import Checker
from tests.support import one_tool

DRAFT = "https://json-schema.org/draft/2020-12/schema"
CARD = {"type": "object", "dependentRequired": {"card": ["expiry"]}}
BACKTRACKS = "^(a|aa|a?)+$"


def doubling(levels):
    parts = {f"d{n}": {"allOf": [{"$ref": f"#/properties/value/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": parts | {f"d{levels}": {}}, "not": {"not": {"$ref": "#/properties/value/$defs/d0"}}}


def check(schema, argument):
    return Checker(one_tool(schema)).check(f"probe({argument})")


@pytest.mark.parametrize(
    ("schema", "argument", "verdict"),
    [
        (CARD, '{"card": "4", "expiry": "12/30"}', "pass"),
        (CARD, '{"card": "4"}', "fail"),
        (CARD, '{"card": input()}', "undecided"),
        ({"type": "array", "contains": {"const": "to"}}, '["cc"]', "fail"),
        ({"oneOf": [{"type": "object"}, {"required": ["a"]}], "minProperties": 1}, '{"a": 1}', "pass"),
        ({"patternProperties": {"^x-": {"type": "integer"}}, "additionalProperties": False}, '{"x-a": 1}', "pass"),
        ({"patternProperties": {"^x-": {"type": "integer"}}, "additionalProperties": False}, '{"a": 1}', "fail"),
        ({"patternProperties": {BACKTRACKS: False}}, '{"a" * 60 + "b": 1}', "undecided"),
        ({"type": "object", "minProperties": 1, "maxProperties": 1}, '{"a": input()}', "pass"),
        (doubling(40), "[1]", "undecided"),
        ({"$ref": "https://example.com/thing.json"}, "1", "undecided"),
        ({"$dynamicRef": "#thing"}, "1", "undecided"),
    ],
)
def test_verdicts(schema, argument, verdict):
    assert check(schema, argument).verdict == verdict


@pytest.mark.parametrize(
    ("more", "severity"),
    [({}, "error"), ({"$schema": DRAFT}, "warning"), ({"$schema": DRAFT, "pattern": r"^\d{4}-"}, "error")],
)
def test_a_format_is_only_advice_in_a_draft_that_says_so(more, severity):
    report = check({"type": "string", "format": "date", **more}, '"31 Jan"')
    assert [each.severity for each in report.findings if each.rule == "invalid-argument"] == [severity]
