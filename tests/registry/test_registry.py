import json

import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.registry.effects import annotated_effect, described_effect
from tests.support import FIXTURES, one_tool, rules_of

S, I = {"type": "string"}, {"type": "integer"}  # noqa: E741
EMPTY = {"type": "object", "properties": {}}


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def written(folder, name, content):
    path = folder / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": ["string", "null"]}, "None", "1"),
        ({"type": "string", "nullable": True, "default": "a"}, "None", "1"),
        (I, "2.0", "2.5"),
        (I, "2", "True"),
        ({"anyOf": [{"enum": ["a"]}, {**I, "minimum": 3}]}, "3", "2"),
        ({"oneOf": [record(a=S), record(b=I)]}, "{'b': 1}", "{'c': 1}"),
        ({"allOf": [record(a=S), record(b=I)]}, "{'a': 'x', 'b': 1}", "{'a': 'x'}"),
        ({"type": "array", "prefixItems": [S, I], "items": False}, "('a', 1)", "['a', 1, 2]"),
        ({"type": "array", "items": [S, I]}, "['a', 1]", "[1, 1]"),
        ({"type": "array", "items": S, "minItems": 1}, "['a']", "[]"),
        ({"type": "array", "uniqueItems": True}, "[1, 2]", "[1, 1]"),
        ({"type": "object", "additionalProperties": I}, "{'a': 1}", "{'a': 'x'}"),
        ({**record(a=S), "additionalProperties": False}, "{'a': 'x'}", "{'a': 'x', 'b': 1}"),
        (
            record(next={"anyOf": [{"$ref": "#/properties/value"}, I]}),
            "{'next': {'next': 1}}",
            "{'next': {'next': 'x'}}",
        ),
        ({**S, "pattern": "^\\p{Lu}+$"}, "'É'", "'é'"),
        ({**S, "format": "date-time"}, "'2030-01-31T09:00:00'", "'2030-01-31'"),
        ({**S, "format": "uri"}, "'https://example.com'", "'example'"),
        ({**S, "format": "email"}, "'a@example.com'", "'Ada'"),
        ({"type": "number", "multipleOf": 0.01}, "19.99", "19.995"),
        ({**I, "minimum": 1, "exclusiveMinimum": True}, "2", "0"),
        ({"const": 1}, "1", "True"),
    ],
)
def test_arguments_are_checked_against_the_schema(schema, good, bad):
    checker = Checker(one_tool(schema))
    assert checker.check(f"probe(value={good})").verdict == "pass"
    assert rules_of(checker.check(f"probe(value={bad})")) == ["invalid-argument"]


@pytest.mark.parametrize(
    ("schema", "argument"),
    [(record(a=S), "{'a': 'x', 'b': 1}"), (S, "None"), ({"type": "array"}, "{1, 2}"), (I, "float(input())")],
    ids=["a key that is not forbidden", "None for an optional", "a set", "a number for an integer"],
)
def test_what_only_some_hosts_accept_is_undecided(schema, argument):
    report = Checker(one_tool(schema)).check(f"probe(value={argument})")
    assert (report.verdict, report.findings) == ("undecided", [])


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        (record(a=S), "fail"),
        ({"allOf": [record(a=S), record(k=S)]}, "pass"),
        ({"oneOf": [record(a=S), record(k=S)]}, "pass"),
        ({"type": "object", "additionalProperties": S}, "pass"),
        ({**record(a=S), "if": record(a={"const": "x"}), "then": record(k=S)}, "pass"),
        ({**record(a=S), "additionalProperties": True}, "undecided"),
        ({**record(a=S), "patternProperties": {"^k": S}}, "undecided"),
        ({"type": "object"}, "undecided"),
        ({"$ref": "#"}, "undecided"),
        ({"$ref": "http://127.0.0.1:9/never-fetched.json"}, "undecided"),
        (None, "undecided"),
    ],
)
def test_which_fields_an_output_has(output, verdict):
    assert Checker(one_tool(output=output)).check("print(probe()['k'])").verdict == verdict


@pytest.mark.parametrize(
    ("host", "wrapped", "bare"),
    [(None, "pass", "pass"), ({"results": "parsed"}, "pass", "fail"), ({"results": "unwrapped"}, "fail", "pass")],
)
def test_the_host_settles_whether_a_lone_result_is_wrapped(host, wrapped, bare):
    checker = Checker(one_tool(output=record(result={"type": "array", "items": S})), host=host)
    assert checker.check("print((await probe())['result'][0])").verdict == wrapped
    assert checker.check("print((await probe())[0])").verdict == bare


STUBS = """
import typing as t
from typing import Literal, NotRequired, Optional, TypedDict, overload
raise SystemExit("stubs are never run")

class Base(TypedDict):
    id: int
class Job(Base, total=False):
    note: "str | None"
    steps: t.List["Job"]
Size = Literal["s", "l"]
Route = TypedDict("Route", {"from": str, "via": NotRequired[str]})

def job(id: int, /, size: Size = "s", *tags: str, route: Optional[Route] = None, **extra: int) -> Job: ...
def by_number() -> dict[int, tuple[str, int]]: ...
def opaque(when: "SomeClass") -> SomeClass: ...
@overload
def either(a: int) -> int: ...
@overload
def either(a: str, b: str) -> str: ...
"""


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("job(1, 'l', 'a', 'b', route={'from': 'x'}, retries=2)['steps'][0]['id']", []),
        ("name, count = by_number()[0]", []),
        ("opaque(1).anything, either('a', 'b')", []),
        ("job(1, 'm')", ["invalid-argument"]),
        ("job(1, retries='2')", ["invalid-argument"]),
        ("job(1, route={'via': 'x'})", ["invalid-argument"]),
        ("job(size='s')", ["missing-argument"]),
        ("job(1)['steps'][0]['name']", ["undeclared-output-field"]),
        ("by_number()[0][2]", ["wrong-kind-of-value"]),
        ("await job(1)", ["needless-await"]),
    ],
)
def test_stubs(tmp_path, code, rules):
    assert rules_of(Checker(load_registry(written(tmp_path, "tools.pyi", STUBS))).check(code)) == rules


def tool(**keys):
    return {"tools": [{"name": "ok", "inputSchema": EMPTY}, {"name": "bad", "inputSchema": EMPTY, **keys}]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"tools": [\n  {,]}', "tools.json:2:4: not valid JSON"),
        ({"functions": []}, "tools.json: not a registry"),
        ({"tools": {}}, "at /tools: expected a list"),
        ({"tools": [7]}, "at /tools/0: expected an object"),
        (tool(name=None), "at /tools/1/name"),
        (tool(name="ok"), "tool `ok` is declared twice"),
        ([{"name": "Ada"}], "no other entry of the list is a tool"),
        (tool(**{"x-contract": {"requires": "okay"}}), "/tools/1/x-contract: `requires` names `okay`"),
        (tool(inputSchema=record(a={"x-contract": {"kinds": "x"}})), "did you mean `kind`?"),
    ],
)
def test_a_broken_registry_names_the_file_the_tool_and_the_place(tmp_path, content, expected):
    with pytest.raises(InputError) as raised:
        load_registry(written(tmp_path, "tools.json", content))
    assert expected in str(raised.value)
    assert "tools.json" in str(raised.value)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (tool(inputSchema=None), "tool `bad` at /tools/1/inputSchema: missing"),
        ([{"name": "ok", "inputSchema": EMPTY}, {"name": "bad"}], "tool `bad` at /1/inputSchema: missing"),
        (tool(inputSchema={}), "tool `bad` at /tools/1/inputSchema: empty"),
        (tool(inputSchema=None, params=EMPTY), "if `params` describes"),
        (tool(inputSchema="none"), "/tools/1/inputSchema: expected a schema"),
        (tool(annotations=[]), "/tools/1/annotations: expected an object"),
        (tool(inputSchema=S), "/tools/1/inputSchema/type: the arguments must be an object"),
        (
            tool(inputSchema=record(**{"a/b": {"type": "strng"}})),
            '/inputSchema/properties/a~1b/type: "strng" is no JSON Schema type; did you mean `string`?',
        ),
        (tool(outputSchema={"items": {"$ref": "#/$defs/Gone"}}), "tool `bad` at /tools/1/outputSchema/items/$ref"),
        (tool(outputSchema={"required": "a"}), "/tools/1/outputSchema/required: expected a list"),
        (tool(outputSchema={"properties": {"a": "string"}}), "/outputSchema/properties/a: expected a schema"),
    ],
)
def test_a_broken_schema_is_a_warning_and_spares_the_rest(tmp_path, caplog, content, expected):
    checker = Checker(load_registry(written(tmp_path, "tools.json", content)))
    (warning,) = caplog.messages
    assert expected in warning
    assert "tools.json" in warning
    assert [checker.check(code).verdict for code in ("ok()", "ok(1)")] == ["pass", "fail"]


GONE = {"$ref": "#/$defs/Gone"}


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"inputSchema": {}}, "bad(a=1)"),
        ({"inputSchema": S}, "bad('a')"),
        ({"inputSchema": GONE}, "bad(a=1)"),
        ({"inputSchema": {"allOf": [GONE, record(a=I)]}}, "bad(a=1, b=2)"),
        ({"inputSchema": {"anyOf": [GONE, record(a=I)]}}, "bad(b=2)"),
        ({"inputSchema": record(a=GONE)}, "bad(a=1)"),
        ({"inputSchema": record(a={**I, "not": GONE})}, "bad(a=1)"),
        ({"inputSchema": record(a={**I, "if": GONE, "then": {"minimum": 5}})}, "bad(a=1)"),
        ({"outputSchema": record(a=GONE)}, "print(bad()['a']['b'])"),
        ({"outputSchema": {"allOf": [GONE, record(a=I)]}}, "print(bad()['b'])"),
        ({"outputSchema": {"anyOf": [GONE, record(a=I)]}}, "print(bad()['b'])"),
    ],
)
def test_a_use_of_a_broken_node_is_undecided(keys, code):
    report = Checker(load_registry(tool(**keys))).check(code)
    assert (report.verdict, report.findings) == ("undecided", [])


def test_many_warnings_are_counted(caplog):
    load_registry([{"name": f"tool_{n}", "inputSchema": GONE} for n in range(30)])
    assert caplog.messages[10:] == ["and 20 more; `contractcheck registry lint` lists them all"]


@pytest.mark.parametrize(
    ("overlay", "expected"),
    [
        ({"version": 3, "tools": {}}, "/version: expected `1` or `2`"),
        ({"version": 1, "tools": {"get_ordr": {}}}, "did you mean `get_order`?"),
        ({"version": 1, "tools": {"get_order": {"effect": "reads"}}}, "/tools/get_order/effect"),
        ({"version": 1, "tools": {"get_order": {"parameters": {"id": {"kind": "k"}}}}}, "has no parameter `id`"),
        (
            {"version": 1, "tools": {"get_order": {"outputs": {"items[].id": {"kind": "k"}}}}},
            "does not return `items[].id`",
        ),
        (
            {"version": 1, "tools": {"get_order": {"parameters": {"order_id": {"from": "list_orders.id"}}}}},
            "does not return",
        ),
    ],
)
def test_a_broken_overlay_is_refused(tmp_path, overlay, expected):
    registry = written(tmp_path, "store.json", (FIXTURES / "registries" / "store.json").read_text())
    written(tmp_path, "store.contracts.json", overlay)
    with pytest.raises(InputError, match=r"store\.contracts\.json") as raised:
        load_registry(registry)
    assert expected in str(raised.value)


@pytest.mark.parametrize(
    ("sku", "verdict"),
    [
        ("search_products('x')[0]['sku']", "pass"),
        ("'KET-1'", "pass"),
        ("'KET-2'", "fail"),
        ("search_products('x')[0]['title']", "fail"),
        ("input()", "undecided"),
    ],
)
def test_an_overlay_reaches_into_nested_arguments(tmp_path, sku, verdict):
    registry = written(tmp_path, "store.json", (FIXTURES / "registries" / "store.json").read_text())
    contract = {"parameters": {"items[].sku": {"from": ["search_products[].sku", "task"]}}}
    written(tmp_path, "store.contracts.json", {"version": 1, "tools": {"place_order": contract}})
    report = Checker(load_registry(registry)).check(
        f"place_order('C-7', [{{'sku': {sku}, 'quantity': 1}}])", "Order KET-1 for C-7."
    )
    assert next(item.verdict for item in report.items if item.id == "declared-source") == verdict


def test_a_declared_effect_overrides_the_guess():
    code, task = "print('Checked.')\nprobe()", "How many are there?"
    guessed, declared = (
        one_tool(description="Delete them."),
        one_tool(description="Delete them.", **{"x-contract": {"effect": "read"}}),
    )
    assert "unrequested-write" in rules_of(Checker(guessed).check(code, task))
    assert "unrequested-write" not in rules_of(Checker(declared).check(code, task))


@pytest.mark.parametrize(
    ("name", "description", "annotations", "effect"),
    [
        ("delete_cache", "", {"readOnlyHint": True}, "read"),
        ("lookup", "", {"method": "POST"}, "write"),
        ("getUser", "", {}, "read"),
        ("post_get", "", {}, "read"),
        ("issues.create", "", {}, "write"),
        ("bookings", "", {}, "unknown"),
        ("rm", "Remove a file.", {}, "write"),
        ("total", "Sums numbers. Accepts any count.", {}, "unknown"),
        ("add", "Add two numbers.", {}, "unknown"),
    ],
)
def test_effects(name, description, annotations, effect):
    assert (annotated_effect(annotations) or described_effect(name, description)) == effect


def test_a_write_is_never_suggested_for_a_read():
    checker = Checker(
        load_registry([{"name": name, "inputSchema": EMPTY} for name in ("cancel_booking", "list_rooms")])
    )
    assert "cancel_booking" not in checker.check("cancelled_booking()").feedback()
    assert "call `cancel_booking()`" in checker.check("cancel_bookng()").feedback()
