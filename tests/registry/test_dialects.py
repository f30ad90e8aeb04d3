"""Each dialect, wrapper and file format gives the same tools."""

import json
import pickle
from pathlib import Path

import pytest
import yaml

from contractcheck import Checker, InputError, load_registry
from contractcheck.registry.loading import survey_registry
from contractcheck.registry.sources import relative_to
from tests.support import SHARED, needs_shared, one_tool, rules_of

TEXT = {"type": "string"}
ARGUMENTS = {"type": "object", "properties": {"city": TEXT, "days": {"type": "integer"}}, "required": ["city"]}
NAMED = {"name": "forecast", "description": "Get the weather, in °C, at a café."}
MCP = {**NAMED, "inputSchema": ARGUMENTS}
FUNCTION = {**NAMED, "parameters": ARGUMENTS}
UPPER = {**ARGUMENTS, "type": "OBJECT", "properties": {"city": {"type": "STRING"}, "days": {"type": "INTEGER"}}}
FORMS = {
    "mcp list": {"tools": [MCP]},
    "mcp tool": MCP,
    "json-rpc": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
    "json-rpc session": [
        {"jsonrpc": "2.0", "id": 0, "result": {"capabilities": {"tools": {}}}},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [], "nextCursor": "2"}},
        {"jsonrpc": "2.0", "id": 2, "result": {"tools": [MCP]}},
    ],
    "capture": {"sizes": [{"name": "forecast", "tokens": 45}], "server": {"raw": [MCP]}},
    "openai chat": {"model": "m", "messages": [], "tools": [{"type": "function", "function": FUNCTION}]},
    "openai functions": {"model": "m", "functions": [FUNCTION]},
    "openai responses": [{"type": "function", "strict": False, **FUNCTION}],
    "openai tool search": {"tools": [], "input": [{"tools": [FUNCTION]}, {"tools": [FUNCTION]}]},
    "openai batch line": {"custom_id": "1", "body": {"tools": [{"type": "function", "function": FUNCTION}]}},
    "anthropic": {"messages": [], "tools": [{"type": "custom", **NAMED, "input_schema": ARGUMENTS}]},
    "gemini": {"tools": [{"functionDeclarations": [{**NAMED, "parameters": UPPER}]}]},
    "gemini snake case": {"tools": {"function_declarations": [{**NAMED, "parameters_json_schema": ARGUMENTS}]}},
    "gemini declaration": {**NAMED, "parameters": UPPER},
    "bedrock": {
        "system": [{"text": "Be brief."}, {"cachePoint": {}}],
        "toolConfig": {"tools": [{"toolSpec": {**NAMED, "inputSchema": {"json": ARGUMENTS}}}, {"cachePoint": {}}]},
    },
    "bfcl": {**NAMED, "parameters": {**ARGUMENTS, "type": "dict"}},
    "typed signature": {"type": "function", **NAMED, "signature": "(city: str, days: int = 1)"},
    "signature": {"tools": [{**NAMED, "signature": "forecast(city: str, days: int = 1)"}]},
}
TWO = [MCP, {**MCP, "name": "history"}]
PRETTY = json.dumps({"tools": TWO}, indent=2, ensure_ascii=False)


def rules(registry, code):
    return rules_of(Checker(registry).check(code))


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_tool(form):
    registry = pickle.loads(pickle.dumps(load_registry(FORMS[form])))
    assert [(tool.signature, tool.description) for tool in registry] == [
        ("forecast(city, days=...)", NAMED["description"])
    ]
    assert registry.problems == ()
    assert rules(registry, "forecast('Oslo', days=2)") == []
    assert rules(registry, "forecast('Oslo', days='2')") == ["invalid-argument"]


FILES = {
    "windows.JSON": PRETTY.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.json": PRETTY.encode("utf-16"),
    "commented.json": "\n// Tools\n" + PRETTY.replace("\n  ]", ", /* more */\n  ],"),
    "fenced.json": f"\n```json\n{PRETTY}\n```\n",
    "lines.json": "\n\n".join(map(json.dumps, TWO)) + "\n\n",
    "joined.jsonl": "// Tools\r" + "\r// next\r\ufeff".join(map(json.dumps, TWO)),
    "wide.json": PRETTY.encode("utf-32"),
    "no-suffix": yaml.safe_dump({"tools": TWO}, sort_keys=False),
    "documents.YML": yaml.safe_dump_all(TWO, sort_keys=False, allow_unicode=True).encode("utf-16"),
    "flow.yaml": yaml.safe_dump(TWO, sort_keys=False, default_flow_style=True),
    "merged.yaml": f"- &first {json.dumps(MCP)}\n- {{<<: *first, name: history}}",
    "event-stream.txt": f"event: message\ndata: {json.dumps({'jsonrpc': '2.0', 'result': {'tools': TWO}})}\n\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it(tmp_path, name):
    assert [tool.as_json() for tool in load_registry(saved(tmp_path, name, FILES[name]))] == TWO


def test_yaml_keeps_words_dates_and_codes_as_text(tmp_path):
    text = """
name: ship
annotations: {readOnlyHint: yes}
inputSchema:
  properties:
    on: {enum: [NO, 2030-01-31, 13:40, 007, 1.5, 2]}
    note: {type: [string, null]}
"""
    (tool,) = load_registry(saved(tmp_path, "t.yaml", text))
    assert tool.effect == "read"
    assert tool.as_json()["inputSchema"]["properties"] == {
        "on": {"enum": ["NO", "2030-01-31", "13:40", "007", 1.5, 2]},
        "note": {"type": ["string", "null"]},
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", " \n", "the file is empty"),
        ("t.json", PRETTY.encode("cp1252"), "t.json:5: not valid utf-8 text; save the file as UTF-8"),
        ("t.json", '{"name": "app", "type": "module"}', "not a registry"),
        ("t.json", '{"tool_calls": [{"function": {"name": "a", "arguments": "{}"}}]}', "not a registry"),
        ("t.json", '{"jsonrpc": "2.0", "error": {"message": "Denied"}}', 'the server said "Denied"'),
        ("t.json", '{"openapi": "3.1.0"}', "at /paths: expected an object"),
        ("t.jsonl", json.dumps(MCP) + "\n{oops}", "t.jsonl:2:2: not valid JSON"),
        ("t.yaml", "name: a\ninputSchema: {}\nname: b", "t.yaml:3:7: the key 'name' is repeated"),
        ("t.yaml", "tools:\n\t- a", "t.yaml:2:1: not valid YAML.*not tabs"),
        ("t.yaml", "name:\xa0a\ninputSchema: {}", "no-break space"),
        ("t.yaml", "tools: !!python/name:os.getcwd ''", "has no meaning in plain data"),
        ("t.yaml", "name: a\ndescription: {{name}}", "a key must be text"),
    ],
)
def test_an_unusable_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load_registry(saved(tmp_path, name, content))


def test_no_tool_is_dropped_silently(caplog):
    registry = load_registry(
        {
            "tools": [
                {"type": "web_search_20250305", "name": "web_search"},
                {"type": "custom", "custom": {"name": "note"}},
                {"type": "function", "name": "ping"},
                {"type": "code_interpreter"},
                {"google_search": {}},
            ],
            "nextCursor": "2",
        }
    )
    assert rules(registry, "web_search(query='a'), note('b'), ping()") == []
    assert rules(registry, "ping(1)") == ["surplus-argument"]
    assert [problem.kind for problem in registry.problems] == ["left-out"] * 3
    assert all(word in caplog.text for word in ("code_interpreter", "google_search", "further page"))


def test_functions_beside_tools_are_kept():
    registry = load_registry({"tools": [MCP], "functions": [{"name": "ping"}]})
    assert [tool.signature for tool in registry] == ["forecast(city, days=...)", "ping()"]


def test_a_namespace_is_optional_until_names_collide():
    def namespace(name, *tools):
        return {"type": "namespace", "name": name, "tools": [{**FUNCTION, "name": tool} for tool in tools]}

    registry = load_registry([namespace("land", "forecast", "pollen"), namespace("sea", "forecast")])
    assert [tool.name for tool in registry] == ["land.forecast", "pollen", "sea.forecast"]
    assert rules(registry, "pollen('a'), land.pollen('a'), sea.forecast('a')") == []
    assert rules(registry, "sea.pollen('a')") == ["unknown-tool"]


@pytest.mark.parametrize(
    ("root", "schema", "good", "bad"),
    [
        (
            "OBJECT",
            {"type": "ARRAY", "items": {"type": "STRING"}, "max_items": "1", "enum": None},
            "['a']",
            "['a', 'b']",
        ),
        ("OBJECT", {"type": "INTEGER", "format": "enum", "enum": ["101", "201"]}, "101", "102"),
        ("OBJECT", {"any_of": [{"type": "STRING", "nullable": True}]}, "None", "1"),
        ("dict", {"type": "tuple", "items": {"type": "float"}}, "(1.5, 2)", "('a',)"),
        ("dict", {"type": "string", "description": "Unit. [Enum]: km, sea mile"}, "'sea mile'", "'m'"),
        ("dict", {"type": "String", "description": '[Enum]: ["a", "b"]', "default": "None"}, "None", "'c'"),
        ("object", {"type": "number", "minimum": 0, "maximum": float("inf")}, "1", "-1"),
        ("object", {"type": "string", "enum": [1, 2]}, "'1'", "1.5"),
        ("object", {"$ref": "#unit", "$defs": {"u": {"$anchor": "unit", **TEXT}}}, "'a'", "1"),
        ("object", {"$id": "urn:u", "$ref": "#/$defs/u", "$defs": {"u": TEXT}}, "'a'", "1"),
    ],
)
def test_a_dialects_schemas(root, schema, good, bad):
    checker = Checker(load_registry({"name": "f", "parameters": {"type": root, "properties": {"x": schema}}}))
    assert checker.check(f"f({good})").verdict == "pass"
    assert rules_of(checker.check(f"f({bad})")) == ["invalid-argument"]


@pytest.mark.parametrize("odd", [{**TEXT, "extends": {}}, {"type": "decimal"}, {"$ref": "http://127.0.0.1:9/s.json"}])
def test_what_is_not_understood_makes_one_node_unknown(odd):
    record = {"type": "object", "properties": {"odd": odd, "plain": TEXT}}
    checker = Checker(one_tool(record, record))
    for code in ("probe({'odd': 1})", "probe()['odd']['any']"):
        assert (checker.check(code).verdict, checker.check(code).findings) == ("undecided", [])
    assert rules_of(checker.check("probe({'plain': 1})")) == ["invalid-argument"]
    assert "/properties/odd/" in checker.registry.problems[0].message


@pytest.mark.parametrize(
    ("name", "signature", "description", "good", "bad"),
    [
        ("top", "top(*args) -> (str, int)", "", "a, b = top(1)", "a, b, c = top(1)"),
        ("top", "def top(x: int) -> int/float:", "", "top(1) + 1", "top(1)['a']"),
        ("top", "(x: int) -> a list of names", "", "top(1)[0]", "top('1')"),
        ("go", "go(to: str)", "Arguments: start (str), end (str).", "go('a'), go('a', end='b')", "go(via='a')"),
        ("min", "min(*args: float) -> float", "", "min(['a'], key=len).upper()", "min(1, 2).upper()"),
    ],
)
def test_signatures(name, signature, description, good, bad):
    checker = Checker(load_registry({"name": name, "signature": signature, "description": description}))
    assert checker.check(good).findings == []
    assert checker.check(bad).verdict == "fail"


def test_a_signature_in_another_language_keeps_its_tool():
    registry = load_registry({"name": "find", "signature": "find(q?: string): Promise<Row[]>"})
    assert rules(registry, "find(1, a=2)") == []
    assert "not a Python signature" in registry.problems[0].message


def test_merging_refuses_a_duplicate_until_it_has_a_prefix(tmp_path):
    contract = {"requires": "forecast", "parameters": {"city": {"from": ["forecast.city", "task"]}}}
    land = saved(tmp_path, "land.json", json.dumps([MCP]))
    sea = saved(tmp_path, "sea.json", json.dumps([MCP, {**MCP, "name": "sail", "x-contract": contract}]))
    with pytest.raises(InputError, match=r"sea.json: tool `forecast` is declared twice, here and in .*land.json"):
        load_registry(land, sea)
    for prefixed in (f"sea={sea}", relative_to(tmp_path, "sea=sea.json"), load_registry(sea, prefix="sea")):
        registry = load_registry(land, prefixed)
        assert [tool.name for tool in registry] == ["forecast", "sea.forecast", "sea.sail"]
        moved = registry.get("sea_sail").contract
        assert (moved.requires, moved.parameters["city",].sources) == (("sea.forecast",), ("sea.forecast.city", "task"))
    assert [tool.name for tool in load_registry(MCP, prefix="mcp__sea__")] == ["mcp__sea__forecast"]


def test_a_file_may_have_an_equals_sign_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "v=2.json", json.dumps(MCP))
    assert [tool.name for tool in load_registry("v=2.json")] == ["forecast"]


def test_a_survey_lists_what_loading_refuses():
    broken = {"name": "broken", "inputSchema": {"properties": {"a": {"type": "strng"}, "b": TEXT}}}
    registry = survey_registry([MCP, 7, broken, MCP])
    assert [tool.signature for tool in registry] == ["forecast(city, days=...)", "broken(a=..., b=...)"]
    assert [problem.kind for problem in registry.problems] == ["invalid-tool", "invalid-schema", "name-collision"]


@needs_shared
def test_published_registries_load_whole():
    folder = SHARED / "registries"
    files = json.loads((folder / "manifest.json").read_text())["files"]
    assert len(files) == 23
    for file in files:
        tools = list(load_registry(folder / file["file"]))
        found = (len(tools), sum(tool.output is not None for tool in tools), [tool.name for tool in tools[:3]])
        assert found == (file["tool_count"], file["tools_with_output_schema"], file["tool_names"]), file["file"]


@needs_shared
def test_published_signatures_block_no_correct_program():
    suite = SHARED / "suites" / "m3tooleval"
    host = json.loads((suite / "host.json").read_text())
    checkers = {path.stem: Checker(load_registry(path), host=host) for path in (suite / "published").iterdir()}
    cases = map(json.loads, (suite / "cases.jsonl").read_text().splitlines())
    correct = [case for case in cases if case["label"] == "correct"][::3]
    verdicts = {case["id"]: checkers[Path(case["registry"]).stem].check(case["code"]).verdict for case in correct}
    assert len(verdicts) > 60
    assert [name for name, verdict in verdicts.items() if verdict == "fail"] == []


FORECAST = {
    "name": "forecast",
    "parameters": {"type": {"type": "string", "required": True}, "days": {"type": "integer", "required": False}},
}
GROUP = {"actionGroupName": "weather", "functionSchema": {"functions": [FORECAST, {"name": "ping"}]}}


@pytest.mark.parametrize(
    "data", [{"functions": [FORECAST, {"name": "ping"}]}, GROUP, {"agentActionGroup": GROUP}, {"actionGroups": [GROUP]}]
)
def test_bedrock_agents(data):
    checker = Checker(load_registry(data))
    assert checker.registry.problems == ()
    assert checker.check("forecast(type='rain'), ping()").verdict == "pass"
    assert rules_of(checker.check("forecast(days=2)")) == ["missing-argument"]
    assert rules_of(checker.check("forecast('rain', days='2')")) == ["invalid-argument"]


def test_action_groups_without_functions(caplog):
    api = {"actionGroupName": "sea", "apiSchema": {"payload": "openapi: 3.0.0\npaths: {/tide: {get: {}}}"}}
    stored = {"actionGroupName": "sky", "apiSchema": {"s3": {}}}
    assert [tool.name for tool in load_registry([api, stored])] == ["GET /tide"]
    assert "at /1: this action group is left out" in caplog.text


@pytest.mark.parametrize(("open_world", "effect"), [(True, "read"), (False, "write")])
def test_hints_that_are_all_defaults_say_nothing(open_world, effect):
    hints = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": open_world}
    (tool,) = load_registry({"name": "get_user", "inputSchema": {"type": "object"}, "annotations": hints})
    assert tool.effect == effect


def test_an_empty_cursor_promises_a_further_page(caplog):
    load_registry({"tools": [MCP], "nextCursor": ""})
    assert "further page" in caplog.text


@pytest.mark.parametrize(
    ("callers", "rules"),
    [(["direct"], ["unknown-tool"]), (["direct", "code_execution_20250825"], []), (["programmatic"], []), (None, [])],
)
def test_a_tool_for_direct_calls_cannot_be_called_from_code(callers, rules):
    (tool,) = load_registry({"name": "ask", "input_schema": {"properties": {}}, "allowed_callers": callers})
    report = Checker(load_registry(tool.as_json())).check("ask()")
    assert rules_of(report) == rules
    assert ("allowed_callers" in report.feedback()) == bool(rules)
