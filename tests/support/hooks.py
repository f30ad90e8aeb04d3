"""A project with the hook's settings, and the payloads that an agent sends from it."""

import json

from tests.support import STORE

FAULTY = 'print(get_order("A-1")["price"])'
READS = 'print(get_order("A-1")["total"])'
WRITES = 'print(cancel_order("A-1"))'
RUNNER = "mcp__sandbox__run"


def settle(folder, more="", approve=True):
    hook = f'[hook]\napprove-writes = {str(approve).lower()}\ncode-tools = {{{RUNNER} = "source"}}\n'
    (folder / "contractcheck.toml").write_text(f"registries = [{json.dumps(str(STORE))}]\n{more}\n{hook}")


def payload(folder, tool="Bash", **given):
    return {
        **{"session_id": "s", "transcript_path": "t.jsonl", "cwd": str(folder), "hook_event_name": "PreToolUse"},
        **{"tool_name": tool, "tool_input": given, "tool_use_id": "u"},
    }
