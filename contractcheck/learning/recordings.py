"""Finds tools' results in logs of calls, and in Anthropic, OpenAI and MCP transcripts.

The pieces are known by their own keys, so the messages may sit in any wrapper: a request body, a log line, a list.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from contractcheck.errors import InputError
from contractcheck.files import parse_record, parse_records, read_text
from contractcheck.json_lines import records
from contractcheck.shapes.inferring.values import json_in

_NAME_KEYS = ("tool", "tool_name", "name")
_ARGUMENT_KEYS = ("arguments", "args", "input")
_RESULT_KEYS = ("result", "output", "response")
_MCP_RESULT_KEYS = frozenset(
    "content structuredContent structured_content isError is_error _meta meta resultType result_type".split()
)


class RecordedCall(NamedTuple):
    tool: str
    arguments: object


class RecordedResult(NamedTuple):
    call: RecordedCall
    value: object
    # Whether it stood in a message, where any value is written as text.
    on_wire: bool = False
    has_failed: bool = False


def results_in(path: Path, complain: Callable[[str], None]) -> Iterator[RecordedResult]:
    """A line of JSON Lines that cannot be read goes to `complain`, and the rest still count."""
    reader = _Reader()
    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        yield from reader.results(list(parse_records(read_text(path), str(path))))
        return
    for record in records(path):
        try:
            yield from reader.results(parse_record(record.text, str(path), record.line))
        except InputError as error:
            complain(str(error))


class _Reader:
    def __init__(self) -> None:
        self._waiting: dict[str | int, RecordedCall] = {}

    def results(self, node: Any) -> Iterator[RecordedResult]:
        match node:
            case list():
                for part in node:
                    yield from self.results(part)
            # Anthropic
            case {"type": "tool_use" | "mcp_tool_use", "id": str(id), "name": str(name)}:
                self._waiting[id] = RecordedCall(name, node.get("input"))
            case {"type": "tool_result" | "mcp_tool_result", "tool_use_id": str(id)}:
                yield from _sent(self._waiting.pop(id, None), node.get("content"), bool(node.get("is_error")))
            # OpenAI chat
            case {"id": str(id), "function": {"name": str(name)} as function}:
                self._waiting[id] = _call(name, function)
            case {"role": "tool", "tool_call_id": str(id)}:
                yield from _sent(self._waiting.pop(id, None) or _named(node), node.get("content"))
            case {"role": "tool" | "function", "name": str()}:
                yield from _sent(_named(node), node.get("content"))
            # OpenAI Responses
            case {"type": "function_call", "call_id": str(id), "name": str(name)}:
                self._waiting[id] = _call(f"{node['namespace']}.{name}" if node.get("namespace") else name, node)
            case {"type": "function_call_output", "call_id": str(id)}:
                yield from _sent(self._waiting.pop(id, None), node.get("output"))
            case {"type": "mcp_call", "name": str(name)}:
                yield from _sent(_call(name, node), node.get("output"), bool(node.get("error")))
            # MCP
            case {"method": "tools/call", "id": str(id) | int(id), "params": {"name": str(name)} as params}:
                self._waiting[id] = _call(name, params)
            case {"jsonrpc": _, "id": str(id) | int(id), "error": _} if id in self._waiting:
                yield RecordedResult(self._waiting.pop(id), None, has_failed=True)
            case {"id": str(id) | int(id), "result": result} if id in self._waiting and _is_mcp_result(result):
                yield from _from_mcp(self._waiting.pop(id), result)
            case {"jsonrpc": _}:
                pass
            case dict() if (call := _named(node)) and (logged := list(self._logged(call, node))):
                yield from logged
            case dict():
                yield from self.results([part for part in node.values() if isinstance(part, dict | list)])

    def _logged(self, call: RecordedCall, line: dict[str, Any]) -> Iterator[RecordedResult]:
        """A log's line holds the call, and the value that the program got."""
        if line.get("error") or line.get("is_error") or line.get("isError"):
            yield RecordedResult(call, None, has_failed=True)
        elif key := next((key for key in _RESULT_KEYS if key in line), None):
            yield from _from_mcp(call, line[key]) if _is_mcp_result(line[key]) else [RecordedResult(call, line[key])]


def _named(node: dict[str, Any]) -> RecordedCall | None:
    return next((_call(node[key], node) for key in _NAME_KEYS if isinstance(node.get(key), str)), None)


def _call(name: str, node: dict[str, Any]) -> RecordedCall:
    arguments = next((node[key] for key in _ARGUMENT_KEYS if key in node), None)
    return RecordedCall(name, json_in(arguments) if isinstance(arguments, str) else arguments)


def _is_mcp_result(value: object) -> bool:
    if not isinstance(value, dict) or not value.keys() <= _MCP_RESULT_KEYS:
        return False
    blocks = value.get("content")
    return "structuredContent" in value or (
        isinstance(blocks, list) and all(isinstance(block, dict) and "type" in block for block in blocks)
    )


def _from_mcp(call: RecordedCall, result: dict[str, Any]) -> Iterator[RecordedResult]:
    has_failed = bool(result.get("isError") or result.get("is_error"))
    structured = result.get("structuredContent", result.get("structured_content"))
    if structured is not None:
        yield RecordedResult(call, structured, has_failed=has_failed)
    else:
        yield from _sent(call, result.get("content"), has_failed)


def _sent(call: RecordedCall | None, content: Any, has_failed: bool = False) -> Iterator[RecordedResult]:
    """`content` is text, or a list of blocks. A picture, or no content, has no shape to learn."""
    if call is None:
        return
    blocks = content if isinstance(content, list) else [{"text": content}]
    texts = [block["text"] for block in blocks if isinstance(block, dict) and isinstance(block.get("text"), str)]
    if has_failed:
        yield RecordedResult(call, None, has_failed=True)
    elif any(texts) and len(texts) == len(blocks):
        # MCP servers send a list as one block for each element.
        elements = [json_in(text) for text in texts] if len(texts) > 1 else [None]
        yield RecordedResult(call, "\n".join(texts) if None in elements else json.dumps(elements), on_wire=True)
