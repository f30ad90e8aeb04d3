import ast
import inspect
import json
import subprocess
import sys

import pytest

from contractcheck import Checker, load_registry
from contractcheck.cli import main
from contractcheck.hosts.host import load_host
from contractcheck.registry.stubs import stubs_of
from tests.support import FIXTURES, STORE, one_tool, registry, rules_of

TEXT = {"type": "string"}
PROSE = 'Ends a """docstring""" \\n \x1b[31m \ud800 # type: ignore "'


def record(required=(), **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def tool(name, inputs=None, output=None, **entry):
    return {"name": name, "inputSchema": inputs or record(), "outputSchema": output, **entry}


TREE = {
    "$ref": "#/$defs/Node",
    "$defs": {
        "Node": record(
            ["name"],
            name=TEXT,
            children={"type": "array", "items": {"$ref": "#/$defs/Node"}},
            more={"$ref": "#/$defs/Nest"},
        ),
        "Nest": {"type": "array", "items": {"$ref": "#/$defs/Nest"}},
    },
}
ODD_FIELDS = {"from": TEXT, "content-type": TEXT | {"description": f"type: {PROSE}"}, "self": {"$ref": "#"}}
AWKWARD = [
    tool("list", record(limit={"type": "integer", "default": None}), {"type": "array", "items": TEXT}),
    tool("Any", {"type": "object"}),
    tool("get-tree", output=TREE, description=PROSE),
    tool("crm.contacts.find", record(["name"], page={"type": "integer", "default": 1}, name=TEXT), TREE),
    tool("crm.import", record(["from"], **{"from": TEXT, "from_": TEXT, "dry-run": {"type": "boolean"}})),
    tool("2fa", record(mode={"enum": ['a"b', 1, 2.5, None]}), record(["from"], **ODD_FIELDS)),
    tool("open", record() | {"additionalProperties": TEXT}, record(id=TEXT) | {"additionalProperties": TEXT}),
    tool("kinds", output=record(str=TEXT, other=TEXT) | {"additionalProperties": True}),
    tool("report", output=TEXT | {"contentSchema": record(rows={"type": "integer"})}),
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    path = tmp_path_factory.mktemp("stubs") / "awkward.pyi"
    path.write_text(stubs_of(load_registry({"tools": AWKWARD})), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ('print(get_tree()["children"][0]["children"][0]["name"])', []),
        ('print(get_tree()["children"][0]["title"] + "")', ["undeclared-output-field"]),
        ('print(crm.contacts.find(name="Ada")["name"])', []),
        ("crm.contacts.find(page=2)", ["missing-argument"]),
        ('print(_2fa(mode=None)["self"]["content-type"])', []),
        ('print(_2fa()["to"] + "")', ["undeclared-output-field"]),
        ('print(list(limit=1)["first"])', ["list-as-record"]),
        ('print(open(any="a")["other"] + "", kinds()["more"] + "", Any(1, x=2))', []),
        ('print(report()["rows"])', ["unparsed-json"]),
    ],
)
def test_stubs_load_back_as_the_same_tools(awkward, code, rules):
    for source in ({"tools": AWKWARD}, awkward):
        assert rules_of(Checker(load_registry(source)).check(code)) == rules


def test_mypy_accepts_the_stubs_and_finds_a_wrong_key_with_them(awkward):
    pytest.importorskip("mypy")
    program = 'from awkward import *\nprint(get_tree()["children"][0]["title"])\n'
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "--cache-dir", "cache", "-c", program]
    lines = subprocess.run(command, cwd=awkward.parent, capture_output=True, text=True).stdout.splitlines()
    assert len(lines) == 1
    assert 'has no key "title"' in lines[0]


def test_monty_checks_a_program_against_the_stubs(awkward):
    monty = pytest.importorskip("pydantic_monty")
    stubs = awkward.read_text(encoding="utf-8")
    with monty.Monty() as pool, pool.checkout(type_check=True, type_check_stubs=stubs) as session:
        with pytest.raises(monty.MontyTypingError, match="title"):
            session.feed_start('get_tree()["children"][0]["title"]')
        session.feed_start('get_tree()["children"][0]["name"] + crm.contacts.find(name="Ada")["name"]')


def test_a_description_stays_text(awkward):
    functions = {
        node.name: node
        for node in ast.walk(ast.parse(awkward.read_bytes()))
        if hasattr(node, "body") and hasattr(node, "name")
    }
    assert ast.get_docstring(functions["get_tree"]) == PROSE
    assert awkward.read_text(encoding="utf-8").replace("\n", "").isprintable()


def test_a_python_signature_is_kept(tmp_path):
    line = 'async def send(a: int, /, b: tuple[str, int], *rest: float, c: str = "x", **more: bool) -> set[str]: ...'
    (tmp_path / "tools.pyi").write_text(line)
    assert stubs_of(load_registry(tmp_path / "tools.pyi")) == f"{line}\n"


def test_an_object_is_a_class(tmp_path):
    point = record(["x"], x=TEXT, moved={"x-python-method": True}) | {"x-python-class": "Point"}
    (tmp_path / "tools.pyi").write_text(stubs_of(one_tool(output=point)))
    checker = Checker(load_registry(tmp_path / "tools.pyi"))
    assert checker.check("print(probe(1).x, probe(1).moved())").findings == []
    assert checker.check('print(probe(1)["x"])').verdict == "fail"


def test_equal_records_share_one_definition():
    assert stubs_of(registry()).count("    placed_on: str") == 1


def test_an_unconfirmed_shape_is_told_but_is_no_annotation():
    stubs = stubs_of(one_tool(**{"x-contract": {"returns": {"schema": record(["id"], id=TEXT)}}}))
    assert (
        inspect.cleandoc("""
        def probe(value: Any = ...) -> Any:
            \"""Results seen so far were `ProbeResult`.\"""
    """)
        in stubs
    )


def test_sound_programs_are_sound_against_the_stubs_too(tmp_path):
    folder = FIXTURES / "sound_programs"
    checkers = {}
    for case in map(json.loads, (folder / "programs.jsonl").read_text(encoding="utf-8").splitlines()[::16]):
        host = load_host(case["host"])
        if (key := (case["registry"], host)) not in checkers:
            stubs = stubs_of(load_registry(folder / case["registry"]), host.async_tools, host.results)
            (tmp_path / "tools.pyi").write_text(stubs, encoding="utf-8")
            checkers[key] = Checker(load_registry(tmp_path / "tools.pyi"), host=host)
        assert checkers[key].check(case["code"]).verdict != "fail", case["id"]
    assert len(checkers) > 5


def test_results_are_typed_as_the_host_hands_them_over():
    tools = one_tool(output=record(["result"], result={"type": "integer"}))
    assert "-> ProbeResult:" in stubs_of(tools)
    assert "-> int:" in stubs_of(tools, results="unwrapped")
    assert '-> str:\n    """Returns JSON text that parses to `ProbeResult`.' in stubs_of(tools, results="text")


def test_the_command_writes_a_file_for_a_host(tmp_path):
    path = tmp_path / "store.pyi"
    assert main(["registry", "stubs", str(STORE), "--host", '{"async_tools": true}', "-o", str(path)]) == 0
    assert {each.python_name: each.is_async for each in load_registry(path)} == {
        each.python_name: True for each in registry()
    }
