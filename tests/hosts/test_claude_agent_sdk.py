"""The hook's input and output, checked against the SDK's own types."""

import json
from typing import get_type_hints

import pytest

from tests.support.cli import run_fixture  # noqa: F401
from tests.support.hooks import FAULTY, WRITES, payload, settle

pytest.importorskip("claude_agent_sdk", reason="the Claude Agent SDK is not installed; run `make test-hosts`")

from claude_agent_sdk import types
from pydantic import TypeAdapter
from typing_extensions import TypedDict


def assert_is(declared, value):
    """Before Python 3.12, pydantic reads only the `TypedDict` of `typing_extensions`."""
    hints = get_type_hints(declared)
    assert declared.__required_keys__ <= value.keys() <= hints.keys()
    flat = {key: hints[key] for key in value if key != "hookSpecificOutput"}
    TypeAdapter(TypedDict("Flat", flat)).validate_python(value, strict=True)


@pytest.mark.parametrize(("code", "decision"), [(FAULTY, "deny"), (WRITES, "ask")])
def test_input_and_output_are_of_its_types(run, tmp_path, code, decision):
    settle(tmp_path)
    given = payload(tmp_path, command=f"python -c '{code}'") | {"permission_mode": "default", "agent_id": "a"}
    assert_is(types.PreToolUseHookInput, given)
    output = json.loads(run("hook", stdin=json.dumps(given), registry=None).out)
    assert_is(types.SyncHookJSONOutput, output)
    assert_is(types.PreToolUseHookSpecificOutput, output["hookSpecificOutput"])
    assert output["hookSpecificOutput"]["permissionDecision"] == decision


def test_another_event_gets_no_opinion(run, tmp_path):
    settle(tmp_path)
    given = payload(tmp_path, command=f"python -c '{FAULTY}'") | {"hook_event_name": "PostToolUse", "tool_response": 1}
    assert_is(types.PostToolUseHookInput, given)
    done = run("hook", stdin=json.dumps(given), registry=None)
    assert (done.status, done.out) == (0, "")
