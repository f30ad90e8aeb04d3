"""The strategies, the fake tools, the assertion and the pytest plugin."""

import ast
import asyncio
import json
import subprocess
import sys
from collections import Counter

import jsonschema
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from benchmarks.generated import cases, execute
from contractcheck import Checker, InputError, Registry, load_registry
from contractcheck.hosts.host import load_host
from contractcheck.testing import assert_contracts, fake_tools, faulty_programs, programs, registries, tool_outputs
from contractcheck.testing.choices import SIMPLEST
from contractcheck.testing.fakes import FakeTools
from contractcheck.testing.values.drafts import finished, output_draft
from tests.support import FIXTURES, ROOT, SHARED, STORE, needs_shared, one_tool, registry

few = settings(max_examples=15)
OWN_REGISTRIES = sorted(
    str(path)
    for folder in (FIXTURES / "registries", FIXTURES / "sound_programs" / "registries")
    for path in folder.iterdir()
    if path.suffix in (".json", ".pyi") and ".contracts" not in path.name
)


def smallest(strategy, condition):
    return find(strategy, condition, settings=settings(phases=[Phase.generate, Phase.shrink]))


def fakes(name="store.json", host=None):
    return FakeTools(registry(name), load_host(host), lambda tool: finished(output_draft(tool, SIMPLEST)))


@few
@given(registries(), st.data())
def test_synthetic_registries_are_ordinary_and_their_outputs_are_valid(tools, data):
    assert type(tools) is Registry
    assert len(load_registry([tool.as_json() for tool in tools])) == len(tools)
    for tool in (tool for tool in tools if tool.output):
        jsonschema.validate(data.draw(tool_outputs(tool)), tool.output.document.root)


NODE = {"type": "object", "properties": {"next": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}}, "required": ["next"]}
AWKWARD_SCHEMAS = [
    {"type": "string", "pattern": "^[A-Z]{3}-[0-9]+$"},
    {"type": "string", "minLength": 30, "maxLength": 31},
    {"type": "integer", "exclusiveMinimum": 1000, "multipleOf": 7},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.01},
    {"type": "array", "items": {"type": "boolean"}, "minItems": 2, "uniqueItems": True},
    {"type": "array", "contains": {"const": 7}},
    {"oneOf": [{"type": "number"}, {"type": "integer"}]},
    {"enum": [[1], {"a": 2}]},
    {"type": "integer", "enum": [1, "a"]},
    {"allOf": [{"type": "integer", "minimum": 5}, {"minimum": 2, "not": {"const": 12}}]},
    {"type": "object", "properties": {"a": {"type": "string"}, "b": {}}, "dependentRequired": {"a": ["b"]}},
    {"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 5},
    {"required": ["a"]},
    {"prefixItems": [True, False]},
    NODE,
]


@pytest.mark.parametrize("schema", AWKWARD_SCHEMAS, ids=json.dumps)
@settings(max_examples=8)
@given(data=st.data())
def test_outputs_meet_every_constraint(schema, data):
    jsonschema.validate(data.draw(tool_outputs(one_tool(output=schema).get("probe"))), schema)


def test_outputs_reach_the_edges_and_shrink_to_them():
    orders = tool_outputs(registry().get("list_orders"))
    assert smallest(orders, lambda _: True) == {"orders": [], "count": 0}
    assert len(smallest(orders, lambda found: any("gift_note" not in each for each in found["orders"]))["orders"]) == 1
    assert smallest(tool_outputs(registry("weather.pyi").get("temperature_range")), lambda _: True) == (0, 0)


def test_a_schema_that_allows_nothing_is_named():
    tool = one_tool(output={"type": "integer", "minimum": 2, "maximum": 1}).get("probe")
    with pytest.raises(InputError, match="tool `probe`: no value"):
        output_draft(tool, SIMPLEST)


@few
@given(fake_tools(registry()))
def test_fake_tools_record_their_calls(tools):
    exec("points = loyalty.points('C-7')\ncount_visits(from_='2030-01-01', to='2030-01-02')", scope := dict(tools))
    assert [(call.tool, call.arguments) for call in tools.calls] == [
        ("loyalty.points", {"customer_id": "C-7"}),
        ("count-visits", {"from": "2030-01-01", "to": "2030-01-02"}),
    ]
    assert tools.calls[0].result == scope["points"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("get_order()", TypeError, "is missing `order_id`"),
        ("get_order('a', 'b')", TypeError, "takes 1 positional"),
        ("get_order('a', order_id='b')", TypeError, "several values"),
        ("get_order(id='a')", TypeError, "unexpected keyword argument 'id'"),
        ("get_order(7)", ValueError, "refuses `order_id`: 7 is not of type 'string'"),
        ("place_order('c', [{'sku': 'x', 'quantity': 1}])", ValueError, r"'x' does not match .* \(at \[0\].sku\)"),
    ],
)
def test_fake_tools_refuse_wrong_arguments(call, error, message):
    tools = fakes()
    with pytest.raises(error, match=message):
        eval(call, dict(tools))
    assert (tools.calls, len(tools.refusals)) == ([], 1)


def test_fake_tools_follow_the_host():
    assert asyncio.run(fakes(host="anthropic")["cancel_order"]({"order_id": "a"})) == '{"cancelled": false}'
    assert asyncio.run(fakes(host="fastmcp")["call_tool"]("cancel_order", {"order_id": "a"})) == {"cancelled": False}
    assert fakes(host={"unknown_keywords": "ignore"})["cancel_order"]("a", force=True) == {"cancelled": False}
    assert fakes("weather.pyi")["average"](1, 2.5) == 0
    assert fakes("objects.json")["find_trips"]("Oslo").trips == []
    with pytest.raises(TypeError, match="keyword arguments only"):
        fakes(host={"arguments": "keywords"})["get_order"]("a")


def assert_sound(files, each):
    for number, plan, _, program in cases(range(0, 10 * len(files), 10 // each), files):
        for run in range(2):
            assert execute(program.sound_code, plan.registry, plan.host, number + run).error is None, program.sound_code
        faulty, sound = (
            code.removeprefix("import json\n\n").split("\n") for code in (program.code, program.sound_code)
        )
        first = next(at for at, pair in enumerate(zip(faulty, sound, strict=False), 1) if pair[0] != pair[1])
        assert program.line == first + 2 * program.code.startswith("import json"), program
        ast.parse(program.code)


def test_programs_for_our_own_registries_run():
    assert_sound(OWN_REGISTRIES, each=2)


@needs_shared
def test_programs_for_real_registries_run():
    names = ["mcp-filesystem.json", "mcp-memory.json", "mcp-github-reference.json", "swagger2-petstore.json"]
    files = [SHARED / "registries" / name for name in names] + sorted(SHARED.glob("suites/m3tooleval/registries/*"))
    assert_sound(list(map(str, files)), each=2)


def test_programs_and_faults_are_varied():
    drawn = [program for *_, program in cases(range(150), [])]
    constructs = {type(node) for program in drawn for node in ast.walk(ast.parse(program.sound_code))}
    assert {ast.If, ast.For, ast.While, ast.ListComp, ast.FunctionDef, ast.Lambda, ast.Try, ast.Await} <= constructs
    categories = Counter(program.category for program in drawn)
    assert min(categories[name] for name in ("call", "shape", "routing", "provenance")) > 20
    assert len({program.kind for program in drawn}) > 25


def test_programs_shrink_to_a_few_lines():
    assert smallest(programs(registry()), lambda _: True).code.count("\n") <= 2
    assert smallest(programs(registry()), lambda each: "for " in each.code).code.count("\n") <= 6
    faulty = smallest(faulty_programs(registry()), lambda each: each.category == "shape")
    assert faulty.code.count("\n") <= 4
    assert faulty.code.split("\n")[faulty.line - 1] not in faulty.sound_code


def test_the_generators_never_load_the_checker():
    code = "import sys, contractcheck.testing.strategies\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "contractcheck.testing.writing" in loaded
    assert not any(f"contractcheck.{name}" in loaded for name in ("checker", "dataflow", "rule", "shapes.fit"))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: programs(registries()), "flatmap"),
        (lambda: fake_tools("tools.json"), "expected a registry"),
        (lambda: tool_outputs(registry().get("nothing")), "expected a tool"),
        (lambda: programs(Registry()), "no tool that a program could call"),
        (lambda: assert_contracts("", registry(), fail_on="all"), "`fail_on`"),
        (lambda: assert_contracts("", Checker(registry()), host="codeact"), "its own host"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()


def test_assert_contracts_shows_the_whole_diagnostic():
    assert assert_contracts("print(get_order('A-1')['total'])", STORE).verdict == "pass"
    with pytest.raises(AssertionError) as failure:
        assert_contracts("order = get_order('A-1')\nprint(order['totl'])", Checker(registry()))
    for part in ("error[undeclared-output-field]", "1 | order = get_order('A-1')", "produced here", "= help:"):
        assert part in str(failure.value)


@pytest.mark.parametrize(
    ("code", "fail_on"),
    [("print(get_order('Z-99')['total'])", "warning"), ("print(store_notes('A-1')['x'])", "undecided")],
)
def test_assert_contracts_is_as_strict_as_asked(code, fail_on):
    task = "What is the total of order A-1?"
    assert_contracts(code, registry(), task)
    with pytest.raises(AssertionError, match=fail_on):
        assert_contracts(code, registry(), task, fail_on=fail_on)


def test_the_plugin_is_light_and_needs_no_hypothesis(tmp_path):
    (tmp_path / "hypothesis.py").write_text("raise ModuleNotFoundError(name='hypothesis')")
    (tmp_path / "test_user.py").write_text(
        f"""
import sys, pytest

def test_nothing_heavy_is_loaded():
    assert not {{"libcst", "jsonschema", "contractcheck.checker"}} & sys.modules.keys()

def test_the_fixture(assert_contracts):
    with pytest.raises(AssertionError, match="unknown-tool"):
        assert_contracts("get_orders(order_id='A-1')", {str(STORE)!r})

def test_the_missing_extra_is_named():
    with pytest.raises(ImportError, match=r'pip install ".\\[testing\\]"'):
        from contractcheck.testing import programs
"""
    )
    command = [sys.executable, "-m", "pytest", "-p", "contractcheck.testing.plugin", "--disable-plugin-autoload"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "3 passed" in ran.stdout, ran.stdout + ran.stderr
