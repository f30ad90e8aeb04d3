import json
import runpy

import pytest

from contractcheck import Checker, InputError, load_registry
from contractcheck.cli import main
from tests.support import ROOT, SHARED, needs_shared

ORDER = {"id": "A-1041", "buyer": "ada@example.com", "total": 9.5}
SENT = json.dumps(ORDER)
BLOCKS = [{"type": "text", "text": SENT}]
FAULTY = 'print(get_order("A-1")["cost"] + 1)'
MCP_CALL = {"jsonrpc": "2.0", "id": 4, "method": "tools/call", "params": {"name": "get_order"}}


def anthropic(name="get_order", **result):
    return [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": name, "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", **result}]},
    ]


def mcp(**answer):
    return [MCP_CALL, {"jsonrpc": "2.0", "id": 4, **answer}]


RECORDINGS = {
    "log": [{"tool": "get_order", "arguments": {"id": "A-1041"}, "result": ORDER}],
    "log of MCP results": [{"name": "get_order", "output": {"content": BLOCKS}}],
    "Anthropic": [{"model": "any", "messages": anthropic(content=SENT)}],
    "Anthropic with blocks": [{"message": each} for each in anthropic("mcp__shop__get_order", content=BLOCKS)],
    "OpenAI chat": [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "get_order", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": SENT},
    ],
    "OpenAI Responses": [
        {"output": [{"type": "function_call", "call_id": "c", "name": "get_order", "arguments": "{}"}]},
        {"input": [{"type": "function_call_output", "call_id": "c", "output": SENT}]},
    ],
    "OpenAI MCP call": [{"type": "mcp_call", "name": "get_order", "output": SENT, "error": None}],
    "MCP text": mcp(result={"content": BLOCKS, "isError": False}),
    "MCP structured": mcp(result={"content": [], "structuredContent": ORDER}),
}


class Folder:
    def __init__(self, path, capsys):
        self.registry, self.overlay, self.log = path / "shop.json", path / "shop.contracts.json", path / "calls.jsonl"
        self._capsys = capsys
        self.declare()

    def declare(self, **entry):
        inputs = {"type": "object", "properties": {"id": {"type": "string"}}}
        self.registry.write_text(json.dumps({"tools": [{"name": "get_order", "inputSchema": inputs, **entry}]}))

    def run(self, *arguments):
        status = main(["registry", "learn", str(self.registry), *map(str, arguments)])
        self.out, self.err = self._capsys.readouterr()
        return status

    def learn(self, *lines, flags=()):
        self.log.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return self.run(self.log, *flags)

    @property
    def contract(self):
        return json.loads(self.overlay.read_text())["tools"]["get_order"]

    def edit(self, contract):
        self.overlay.write_text(json.dumps({"version": 1, "tools": {"get_order": contract}}))

    def severities(self, code=FAULTY):
        return [finding.severity for finding in Checker(load_registry(self.registry)).check(code).findings]


@pytest.fixture
def folder(tmp_path, capsys):
    return Folder(tmp_path, capsys)


def call(result):
    return {"tool": "get_order", "result": result}


@pytest.mark.parametrize("kind", RECORDINGS)
def test_each_kind_of_recording_teaches_the_shape_and_no_value(folder, kind):
    assert folder.learn(*RECORDINGS[kind]) == 0
    assert list(folder.contract["returns"]["schema"]["properties"]) == list(ORDER)
    assert not any(str(value) in folder.overlay.read_text() for value in ORDER.values())
    assert folder.severities() == ["warning"]
    assert folder.severities('print(get_order("A-1")["total"] + 1)') == []


def test_a_transcript_may_be_one_json_document(folder, tmp_path):
    (tmp_path / "chat.json").write_text(json.dumps(anthropic(content=BLOCKS * 2), indent=2), encoding="utf-16")
    assert folder.run(tmp_path / "chat.json") == 0
    assert folder.contract["returns"]["schema"]["type"] == "array"


def test_the_summary_shows_under_which_name_results_were_recorded(folder):
    folder.learn(*anthropic("mcp__shop__get_order", content=SENT))
    assert "get_order: learned (1 result, recorded as `mcp__shop__get_order`)" in folder.err


def test_error_results_are_skipped(folder):
    failures = [
        *anthropic(content='{"reason": "no"}', is_error=True),
        *mcp(error={"code": -1, "message": "no"}),
        *mcp(result={"content": [{"type": "text", "text": "no"}], "isError": True}),
        {"tool": "get_order", "error": "no", "result": None},
        call({"error": "no"}),
    ]
    assert folder.learn(*failures, call(ORDER), {"tool": "other", "result": 1}) == 0
    assert folder.contract["returns"]["schema"]["required"] == list(ORDER)
    assert "get_order: learned (1 result, 5 skipped errors)" in folder.err
    assert "not in the registry: `other`" in folder.err


def test_a_description_teaches_only_where_no_result_does(folder):
    folder.declare(description='Returns an order. Example: {"cost": 3}')
    assert folder.learn(call(ORDER), flags=["--dry-run"]) == 0
    assert '"total"' in folder.out
    assert '"cost"' not in folder.out
    assert not folder.overlay.exists()
    assert folder.run() == 0
    assert list(folder.contract["returns"]["schema"]["properties"]) == ["cost"]


def test_learning_again_widens_and_keeps_the_owners_edits(folder):
    folder.learn(call(ORDER))
    contract = folder.contract | {"effect": "read", "outputs": {"id": {"kind": "order-id"}}}
    contract["returns"]["schema"]["properties"]["total"]["description"] = "In €."
    folder.edit(contract)
    written = folder.overlay.read_bytes()
    folder.learn(call(ORDER))
    assert folder.overlay.read_bytes() == written
    folder.learn(call(ORDER | {"cost": 1}))
    contract["returns"]["schema"]["properties"]["cost"] = {"type": "integer"}
    assert folder.contract == contract
    assert folder.severities() == []


def test_a_confirmed_shape_gives_errors_and_is_never_rewritten(folder):
    folder.learn(call(ORDER))
    contract = {"returns": folder.contract["returns"] | {"confirmed": True}}
    folder.edit(contract)
    assert folder.severities() == ["error"]
    assert folder.learn(call(ORDER), call(ORDER | {"cost": 1})) == 0
    assert "does not cover 1 result" in folder.err
    assert folder.contract == contract


def test_a_declared_schema_outranks_an_unconfirmed_one(folder):
    folder.learn(call(ORDER))
    folder.declare(outputSchema={"type": "object", "properties": {"cost": {"type": "number"}}})
    assert folder.severities() == []


def test_a_shape_learned_for_a_tool_that_is_gone_stops_nothing(folder):
    folder.learn(call(ORDER))
    folder.declare(name="fetch_order")
    assert len(load_registry(folder.registry)) == 1
    folder.edit(folder.contract | {"effect": "read"})
    with pytest.raises(InputError, match="no such tool"):
        load_registry(folder.registry)


def test_comments_in_the_overlay_are_not_lost(folder):
    folder.overlay.write_text(commented := '{"version": 1, // Ask billing.\n"tools": {}}')
    assert folder.learn(call(ORDER)) == 2
    assert "has comments" in folder.err
    assert folder.overlay.read_text() == commented


def test_a_bad_line_is_named_and_the_rest_count(folder):
    folder.log.write_text(f'{{"tool": \n\n{json.dumps(call(ORDER))}\n')
    assert folder.run(folder.log) == 0
    assert "calls.jsonl:1:" in folder.err
    assert folder.severities() == ["warning"]


def test_a_file_without_results_is_refused(folder):
    assert folder.learn({"hello": "world"}) == 2
    assert "calls.jsonl: holds no result" in folder.err
    assert not folder.overlay.exists()


@pytest.mark.parametrize(
    ("returns", "cause"),
    [
        ({"schema": {"type": "strin"}}, "/returns/schema/type"),
        ({"schema": {}, "confirmed": "yes"}, "/returns/confirmed: expected true or false"),
        ({"schema": {}, "confirm": True}, "did you mean `confirmed`?"),
        ({}, "/returns: it needs `schema`"),
    ],
)
def test_a_wrong_edit_is_named(folder, returns, cause):
    folder.edit({"returns": returns})
    with pytest.raises(InputError, match=r"shop\.contracts\.json") as refusal:
        load_registry(folder.registry)
    assert cause in str(refusal.value)


@needs_shared
def test_learned_shapes_flag_most_of_what_declared_ones_do():
    measure = runpy.run_path(str(ROOT / "benchmarks" / "learning.py"))["measure"]
    cases, outcomes = measure(SHARED / "suites" / "m3tooleval", ("declared", "learned"), step=5)
    correct = {case["id"] for case in cases if case["label"] == "correct"}
    faults = outcomes["declared"].flagged - correct
    assert len(outcomes["learned"].flagged & faults) >= 0.85 * len(faults) > 30
    assert outcomes["learned"].flagged & correct == set()
