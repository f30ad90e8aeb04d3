"""Shapes from values, and what a session makes of them."""

import json
from collections import Counter
from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from contractcheck import Checker, load_registry
from contractcheck.learning.learner import Learner
from contractcheck.registry.prose.examples import examples_in
from contractcheck.registry.stub_types import Types
from contractcheck.shapes.inferring.merging import merged, merged_all
from contractcheck.shapes.inferring.values import schema_of
from contractcheck.shapes.schema import Schema
from tests.support import one_tool

ORDER = {"id": "A-1", "total": 9.5, "lines": [{"sku": "TEA-1", "quantity": 2}], "note": None}
TEXT = {"type": "string"}
WRAPPED_TEXT = {"type": "object", "properties": {"result": TEXT}, "required": ["result"]}


def learned(*values):
    return merged_all(map(schema_of, values))


def spelled(schema):
    return Types(()).annotation(Schema.of(schema), ("record",))


def session_after(*results, output=None, **options):
    session = Checker(one_tool(output=output), **options).session()
    for result in results:
        session.learn("probe", result)
    return session


def found(report):
    return [(finding.severity, finding.rule) for finding in report.findings]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2], "int"),
        ([1, 2.5], "float"),
        ([True, None, "a"], "bool | str | None"),
        ([[], [1]], "list[int]"),
        ([[]], "list[Any]"),
        ([("A", 1), ("B", 2)], "tuple[str, int]"),
        ([("A", 1), ("B", 2, 3)], "tuple[str | int, ...]"),
        ([{1, 2}], "set[int]"),
        ([{1: "a"}], "dict[Any, str]"),
        ([{}], "dict[str, Any]"),
        ([date(2030, 1, 1), 1], "Any"),
        ([1, Counter("ab")], "Any"),
    ],
)
def test_values_merge_into_one_shape(values, expected):
    assert spelled(learned(*values)) == expected


def test_a_field_is_required_only_if_every_result_has_it():
    schema = learned({"id": 1, "name": "a"}, {"id": 2, "tags": ["x"]})
    assert list(schema["properties"]) == ["id", "name", "tags"]
    assert schema["required"] == ["id"]


def test_a_format_or_json_content_is_kept_only_if_every_text_has_it():
    assert learned("2030-01-31", "2030-02-01") == TEXT | {"format": "date"}
    assert learned("2030-01-31", "soon") == TEXT
    assert learned("[1]", "[]") == TEXT | {"contentSchema": {"type": "array", "items": {"type": "integer"}}}
    assert learned("[1]", "[sic] no") == TEXT


@pytest.mark.parametrize(
    "results",
    [
        [{"ada@example.com": 1}],
        [{"2030-01-31": {"high": 3}}],
        [{"1041": "tea"}],
        [{"cus_8f3a": "Ada"}],
        [{"U02ABC9": [1]}],
        [{"user_1041": "Ada", "admin": "Bo"}],
        [{"550e8400-e29b-41d4-a716-446655440000": True}],
        [{"src/secret.py": 12}],
        [{"Ada Lovelace": "here"}],
        [{"USD": 1.0, "EUR": 0.9}],
        [{"Paris": 3, "Lisbon": 9}],
        [{"ada": {"age": 36}, "bo": {"age": 7}}],
        [{"ada": {"login": "ada"}}],
        [{"ada": 1, "bo": 2}, {"bo": 1, "cy": 3}],
        [{"ada": 1}, {"bo@example.com": 2}, {"cy": 1}],
        [{f"key{a}{b}": 1 for a in "abcdefg" for b in "abcdefg"}],
    ],
)
def test_keys_that_are_data_are_not_written_down(results):
    schema = learned(*results)
    assert "properties" not in schema
    assert not any(key in json.dumps(schema) for result in results for key in result)


def test_keys_that_the_call_was_given_are_data():
    assert spelled(schema_of({"tea": 3, "milk": 1}, {"products": "Tea, milk"})) == "dict[str, int]"


def test_fields_beside_keys_that_are_data_stay():
    schema = schema_of({"count": 1, "ada@example.com": {"age": 36}})
    assert (list(schema["properties"]), list(schema["additionalProperties"]["properties"])) == (["count"], ["age"])


@pytest.mark.parametrize(
    "key", ["line1", "sha256", "ipv4_address", "@type", "@odata.nextLink", "Content-Type", "größe"]
)
def test_unusual_field_names_are_fields(key):
    assert list(schema_of({key: "a", "id": "b"})["properties"]) == [key, "id"]


def test_a_value_that_holds_itself_or_is_huge_is_cut_short():
    circle = []
    circle += [circle] * 50
    assert spelled(schema_of(circle)).startswith("list[list[")
    assert spelled(schema_of([[1] * 1000] * 100_000)) == "list[list[int]]"


KEYS = st.sampled_from(["id", "name", "USD", "2030-01-31", "type", "properties"])
SCALARS = (
    st.none() | st.booleans() | st.integers(0, 3) | st.just(0.5) | st.sampled_from(["sesame", "[1]", "2030-01-31"])
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=8)


@settings(max_examples=80)
@given(st.lists(VALUES, min_size=1, max_size=4))
@example([{"USD": 1, "id": "a"}, {"USD": "a"}])
def test_a_learned_schema_allows_every_value_and_shows_none(values):
    schema = learned(*values)
    assert all(map(Draft202012Validator(schema).is_valid, values))
    assert "sesame" not in json.dumps(schema)
    assert "2030" not in json.dumps(schema)


def test_widening_keeps_what_a_person_wrote():
    fields = {
        "id": TEXT | {"description": "The order's.", "x-contract": {"kind": "order-id"}},
        "state": {"enum": ["open", "shut"]},
        "extra": {},
        "stock": {"type": "object", "additionalProperties": {"type": "integer"}},
    }
    edited = {"type": "object", "title": "Order", "properties": fields}
    wider = merged(edited, schema_of({"id": None, "state": "open", "extra": 1, "stock": {"tea": 1}, "new": 1}))
    nullable = {"description": "The order's.", "x-contract": {"kind": "order-id"}, "anyOf": [TEXT, {"type": "null"}]}
    assert wider == edited | {"properties": fields | {"id": nullable, "new": {"type": "integer"}}}


def test_a_learned_shape_gives_a_warning_that_says_so():
    report = session_after(ORDER).check('print(probe(1)["lines"][0]["qty"] + 1)')
    assert found(report) == [("warning", "undeclared-output-field")]
    assert "not confirmed" in report.feedback()
    assert report.verdict == "undecided"


@pytest.mark.parametrize(
    "code",
    [
        'print(probe(1)["note"].upper())',
        'order = probe(1)\nif order["total"] is None or "lines" not in order:\n    print("empty")',
        'order = probe(1)\nif "error" in order:\n    print(order["message"])',
        'order = probe(1)\nfor each in order if isinstance(order, list) else [order]:\n    print(each["id"])',
    ],
)
def test_care_for_what_was_not_seen_is_no_finding(code):
    assert found(session_after(ORDER).check(code)) == []


def test_a_learned_shape_neither_makes_an_error_nor_hides_one():
    strict = session_after(ORDER, severity={"shape": "error"})
    assert found(strict.check('print(probe(1)[0]["id"])')) == [("warning", "envelope-as-rows")]
    code = "if isinstance(probe(1), list):\n    probe(1, 2)"
    assert (
        found(session_after(ORDER).check(code)) == found(session_after().check(code)) == [("error", "surplus-argument")]
    )


def test_a_shape_reaches_variables_of_earlier_steps_and_tasks():
    session = session_after()
    session.record("order = probe(1)", "")
    assert found(session.check('print(order["cost"] + 1)')) == []
    session.learn("probe", ORDER)
    session.begin("Another task.")
    session.record('lines = order["lines"]', "")
    assert found(session.check('print(lines["sku"])')) == [("warning", "list-as-record")]
    session.learn("probe", ORDER | {"cost": 1})
    assert found(session.check('print(order["cost"] + 1)')) == []


@pytest.mark.parametrize(
    ("output", "result", "code", "rule"),
    [
        ({"type": "object"}, ORDER, 'print(probe(1)["cost"] + 1)', "undeclared-output-field"),
        ({"type": "array"}, [ORDER], 'print(probe(1)[0]["cost"] + 1)', "undeclared-output-field"),
        (TEXT, json.dumps(ORDER), 'import json\nprint(json.loads(probe(1))["cost"] + 1)', "undeclared-output-field"),
        (None, json.dumps(ORDER), 'print(probe(1)["total"])', "unparsed-json"),
    ],
)
def test_a_vague_declaration_is_refined(output, result, code, rule):
    assert found(session_after(result, output=output).check(code)) == [("warning", rule)]


@pytest.mark.parametrize(
    "failure", [{"error": "no such order"}, '{"error": {"code": 404}}', "Error: timed out", ValueError("no")]
)
def test_failures_teach_nothing(failure):
    learner = Learner(one_tool())
    learner.add("probe", failure)
    assert learner.changed == {}


def test_the_registry_changes_only_with_a_shape():
    precise = Learner(one_tool(output={"type": "object", "properties": {"id": TEXT}}))
    precise.add("probe", ORDER)
    precise.add("stranger", ORDER)
    assert precise.changed == {}
    learner = Learner(one_tool())
    learner.add("probe", ORDER)
    first = learner.registry
    learner.add("probe", ORDER | {"id": "B-2"})
    assert learner.registry is first
    assert first.get("probe").learned


def warned_of(learner, host=None):
    checker = Checker(learner.registry, host=host)
    uses = ["probe(1)", "json.loads(probe(1))", 'json.loads(probe(1)["result"])']
    reads = [f'{use}["{key}"]' for use in uses for key in ("total", "cost")]
    return [read for read in reads if checker.check(f"import json\nprint({read} + 1)").findings]


def test_json_in_a_message_may_reach_the_program_parsed_or_not():
    learner = Learner(one_tool())
    for text in ("Nothing found.", f"```json\n{json.dumps(ORDER)}\n```"):
        learner.add("probe", text, on_wire=True)
    assert warned_of(learner)[:2] == ['probe(1)["cost"]', 'json.loads(probe(1))["cost"]']
    assert warned_of(learner, {"results": "text"})[0] == 'probe(1)["total"]'


def test_a_declared_wrapper_is_put_back_around_a_message():
    learner = Learner(one_tool(output=WRAPPED_TEXT))
    learner.add("probe", json.dumps(ORDER), on_wire=True)
    warned = warned_of(learner)
    assert 'json.loads(probe(1)["result"])["cost"]' in warned
    assert 'json.loads(probe(1)["result"])["total"]' not in warned


@pytest.mark.parametrize(
    ("description", "examples"),
    [
        ('Returns the rows.\nExample: [{"id": 1, "ok": true}, ...]', [[{"id": 1, "ok": True}]]),
        ("The user's account. Returns: {'id': int, name: str}", [{"id": 0, "name": ""}]),
        ('Example response:\n```json\n{"a": [1], "b": "}"}\n```', [{"a": [1], "b": "}"}]),
        ('probe("x") -> {"n": -1}', [{"n": 1}]),
        ('Example: {"id": 1}', []),
        ('Returns rows. Args: a filter, such as {"state": "open"}', []),
        ('Returns rows. Example: {"value": 1}', []),
        ('Returns an order whose tags are ["new"].', []),
        ('Returns an order; on failure, e.g. {"message": "no"}', []),
        ("Returns e.g. [see the manual] or {{{", []),
    ],
)
def test_examples_of_results_are_found_in_descriptions(description, examples):
    tools = load_registry({"tools": [one_tool().get("probe").as_json() | {"description": description}]})
    assert list(examples_in(tools.get("probe"))) == examples
