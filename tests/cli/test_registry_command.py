"""`registry show` and `registry lint`."""

import json
import sys

import pytest

from contractcheck import Checker, load_registry
from contractcheck.cli import main
from tests.support import FIXTURES, STORE, rules_of

REGISTRIES = FIXTURES / "registries"
TEXT = {"type": "string"}


def tool(name="probe", description="", properties=None, required=(), output=TEXT):
    inputs = {"type": "object", "properties": properties or {"city": TEXT}, "required": list(required)}
    return {"name": name, "description": description, "inputSchema": inputs, "outputSchema": output}


@pytest.fixture
def run(tmp_path, capsys):
    def run(action, tools, *flags):
        (tmp_path / "tools.json").write_text(json.dumps({"tools": tools}))
        return main(["registry", action, str(tmp_path / "tools.json"), *flags]), capsys.readouterr().out

    return run


def test_show_prints_what_was_understood(capsys):
    assert main(["registry", "show", str(STORE), "-r", str(REGISTRIES / "freight.pyi")]) == 0
    shown = capsys.readouterr().out
    assert "get_order(order_id)\n    One order.\n    effect: read\n    takes order_id: a string\n" in shown
    assert ".items[].sku" in shown
    assert "lightest_weight(*weights)" in shown


def test_show_as_json_loads_again_with_the_overlay_in_it(capsys):
    assert main(["registry", "show", str(REGISTRIES / "clinic.json"), "--format", "json"]) == 0
    again, first = load_registry(json.loads(capsys.readouterr().out)), load_registry(REGISTRIES / "clinic.json")
    assert [each.as_json() for each in again] == [each.as_json() for each in first]
    assert rules_of(Checker(again).check('cancel_visit(find_patient("Ada")["id"])')) == ["declared-source"]


@pytest.mark.parametrize("action", ["show", "lint", "stubs"])
def test_a_registrys_text_cannot_steer_the_terminal(run, action):
    _, printed = run(action, [tool("a\x1b[2J", "b\x1b[2J", output=None)])
    assert "2J" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("tools", "severity", "rule"),
    [
        ([tool(output=None)], "warning", "no-output-schema"),
        ([tool(output={"type": "array", "items": {"type": "object"}})], "warning", "no-output-schema"),
        ([tool(output=None) | {"x-contract": {"returns": {"schema": TEXT}}}], "warning", "unconfirmed-shape"),
        ([tool(properties={"city": {}})], "warning", "untyped-parameter"),
        ([tool(output={"type": "object", "properties": {"a": {"type": "strin"}}})], "error", "invalid-schema"),
        ([tool(properties={"city": TEXT | {"default": 3}})], "error", "invalid-schema"),
        ([tool(description="Args:\n    town (str): Where.")], "error", "contradicting-signature"),
        ([tool(description="Looks. Arguments: town (str)")], "error", "contradicting-signature"),
        ([tool(description="city (optional): where", required=["city"])], "error", "contradicting-signature"),
        ([tool(description="Returns a list of ids.", output={"type": "integer"})], "error", "contradicting-signature"),
        ([tool(), tool(description="Again.")], "error", "name-collision"),
        ([tool("a-b"), tool("a_b")], "error", "name-collision"),
        ([tool("a.b"), tool("a_b")], "error", "name-collision"),
        ([tool("a"), tool("a.b")], "error", "name-collision"),
        ([tool(properties={"a-b": TEXT, "a_b": TEXT})], "error", "name-collision"),
        ([tool("getUser"), tool("get_user")], "warning", "name-collision"),
        ([tool("sum")], "warning", "name-collision"),
        ([tool() | {"x-contract": {"requires": "nothing"}}], "error", "invalid-contract"),
    ],
)
def test_lint_finds(run, tools, severity, rule):
    status, printed = run("lint", tools, "--format", "json")
    assert [(each["severity"], each["rule"]) for each in json.loads(printed)["problems"]] == [(severity, rule)]
    assert status == (severity == "error")


@pytest.mark.parametrize(
    "entry",
    [
        tool(description="Args:\n    city: Where.\n        format: a name\nReturns:\n    text: The weather."),
        tool(description="Returns a list of ids, one a line."),
        tool(
            properties={"city": TEXT | {"default": None, "description": "With an optional country."}}, required=["city"]
        ),
    ],
)
def test_lint_is_quiet(run, entry):
    assert run("lint", [entry], "--fail-on", "warning") == (0, "1 tool: 0 errors, 0 warnings\n")


@pytest.mark.parametrize("command", [["registry", "pull", "./server"], ["serve"]])
def test_a_missing_sdk_is_told_with_its_install_command(command, monkeypatch, capsys):
    for name in ["mcp", *(name for name in sys.modules if name.startswith("mcp."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in ("contractcheck.registry.pulling", "contractcheck.integrations.mcp_server"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    assert main(command) == 2
    assert 'pip install ".[mcp]"' in capsys.readouterr().err


def test_lint_says_everything_at_once(run):
    status, printed = run("lint", [tool(output=None), tool(description="Again."), tool("other", required=["town"])])
    assert status == 1
    assert "`other`: `required` names `town`" in printed
    assert "name-collision" in printed
    assert run("lint", [tool(output=None)], "--fail-on", "warning")[0] == 1
