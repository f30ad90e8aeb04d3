"""Reads a copy of API-Bank (Li et al., 2023) as labelled programs: each gold call is one correct program.

Its Python files are parsed, never imported.
"""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError
from contractcheck.evaluation.suites import Case
from contractcheck.files import read_text
from contractcheck.hosts.host import Host
from contractcheck.json_lines import records
from contractcheck.project.candidate import Candidate
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry

_HOST = Host(answer="print", async_tools=False)
_SCHEMAS: dict[str, dict[str, Any]] = {
    **{"str": {"type": "string"}, "int": {"type": "integer"}, "float": {"type": "number"}, "bool": {"type": "boolean"}},
    **{"list": {"type": "array"}, "list(str)": {"type": "array", "items": {"type": "string"}}},
}


def read_api_bank(folder: Path) -> list[Case]:
    tools = [tool for path in sorted(folder.glob("apis/*.py")) for tool in _tools(path)]
    dialogues = sorted(folder.glob("lv1-lv2-samples/*/*.jsonl"))
    if not tools or not dialogues:
        raise InputError(f"{folder}: not a copy of API-Bank; expected apis/*.py and lv1-lv2-samples/*/*.jsonl in it")
    registry = load_registry({"tools": tools})
    return [case for path in dialogues for case in _gold_calls(path, registry)]


def _tools(path: Path) -> Iterator[dict[str, Any]]:
    try:
        for node in ast.parse(read_text(path)).body:
            if isinstance(node, ast.ClassDef) and (tool := _tool(node)):
                yield tool
    except (SyntaxError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a tool as API-Bank describes them: {error}") from error


def _tool(api: ast.ClassDef) -> dict[str, Any] | None:
    """The declared outputs are left out: the tools do not return them in that form, and no gold call reads one."""
    declared = {ast.unparse(each.targets[0]): each.value for each in api.body if isinstance(each, ast.Assign)}
    if "input_parameters" not in declared:
        return None
    properties = {
        name: {**_SCHEMAS.get(parameter["type"], {}), "description": parameter["description"]}
        for name, parameter in ast.literal_eval(declared["input_parameters"]).items()
    }
    # A description does not say which parameters may be left out; the signature of `call` does.
    call = {each.name: each.args for each in api.body if isinstance(each, ast.FunctionDef)}["call"]
    required = [each.arg for each in call.args[: len(call.args) - len(call.defaults)] if each.arg in properties]
    inputs = {"type": "object", "properties": properties, "required": required}
    return {"name": api.name, "description": ast.literal_eval(declared["description"]), "inputSchema": inputs}


def _gold_calls(path: Path, registry: Registry) -> Iterator[Case]:
    """The dialogue so far is the task, and its earlier calls are the earlier steps of a session."""
    name, said, steps, outputs = f"{path.parent.name}/{path.stem}", list[str](), list[str](), list[str | None]()
    for turn in records(path):
        match turn.data():
            case {"role": "API", "api_name": str(tool), "param_dict": dict(arguments), "result": dict(result)}:
                written = (f"{key}={_typed(registry, tool, key, value)!r}" for key, value in arguments.items())
                steps.append(f"print({tool}({', '.join(written)}))")
                call = Candidate(
                    f"{name}#{len(steps)}", [*steps], task="\n".join(said), host=_HOST, observations=tuple(outputs)
                )
                yield Case(call, registry, group=name, outcome="right")
                outputs.append(json.dumps(result.get("output"), ensure_ascii=False))
            case {"text": str(text)}:
                said.append(text)
            case _:
                raise InputError(f"{turn.place}: neither a turn of text nor a call")


def _typed(registry: Registry, name: str, key: str, value: object) -> object:
    """The dialogues store every argument as text; the benchmark converts it to its declared type before the call."""
    tool = registry.get(name)
    if (
        tool
        and isinstance(value, str)
        and tool.as_json()["inputSchema"]["properties"].get(key, {}).get("type") != "string"
    ):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(value)
    return value
