"""The gate for the code mode of pydantic-ai-harness, as a capability of the agent."""

import asyncio
import copy
import keyword
import re
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.hosts.host import load_host
from contractcheck.integrations.gate import Approve, Gate
from contractcheck.integrations.policy import Policy
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool

with needs_extra("pydantic-ai"):
    from pydantic import TypeAdapter
    from pydantic_ai import RunContext, ToolCallPart, ToolDefinition, ToolReturn, ToolReturnPart, UserPromptPart
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
    from pydantic_ai.exceptions import ToolFailed
    from pydantic_ai_harness.code_mode import CodeMode, CodeModeToolset, RunCodeCallPart
    from pydantic_core import to_jsonable_python

__all__ = ["CodeModeGate"]

_ANY = TypeAdapter[Any](Any)


class CodeModeGate(AbstractCapability[Any]):
    """Checks the code of each `run_code` call before it runs, and guards the calls that it makes.

    `checker_options` are those of `Checker`, but for the registry and the host, which come from the agent.
    """

    def __init__(self, policy: Policy | None = None, *, approve: Approve | None = None, **checker_options: Any) -> None:
        self._policy, self._approve, self._options = policy, approve, checker_options
        self._gate: Gate | None = None
        self._definitions: list[ToolDefinition] = []
        self._messages_read = 0
        self._running: str | None = None

    def get_ordering(self) -> CapabilityOrdering:
        """Innermost, so that no other capability can change the code after its check."""
        return CapabilityOrdering(position="innermost", requires=[CodeMode])

    async def for_run(self, ctx: RunContext[Any]) -> "CodeModeGate":
        return copy.copy(self)

    async def before_run(self, ctx: RunContext[Any]) -> None:
        for each in ctx.capabilities.values():
            if isinstance(each, CodeMode) and (each.eager or each.speculate is not None):
                raise InputError("CodeModeGate: with `eager` or `speculate`, code runs before it can be checked")

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        if isinstance(call, RunCodeCallPart):
            gate = await self._caught_up(ctx)
            if args.get("restart"):  # It takes effect only if the step runs.
                gate = copy.copy(gate)
                gate.restart()
            feedback = await asyncio.to_thread(gate.review, args["code"])
            if feedback is None:
                self._gate = gate
            elif self._gate:
                self._gate.refusals = gate.refusals
            if feedback is not None:
                raise ToolFailed(feedback)  # Unlike `ModelRetry`, this leaves the limit to the policy.
            self._running = args["code"]
        return args

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any], handler: Any
    ) -> Any:
        is_step, output = isinstance(call, RunCodeCallPart), "Error: the step was interrupted"
        try:
            with self._guarded(call, args):
                result = await handler(args)
            value = result.return_value if isinstance(result, ToolReturn) else result
            if is_step:
                output = _as_text(value)
            elif self._gate:
                _learn(self._gate, call.tool_name, value)
        except Exception as error:
            output = f"Error: {error}"
            raise
        finally:
            if is_step and self._gate and self._running is not None:
                self._gate.record(self._running, output)
                self._running = None
        return result

    def _guarded(self, call: ToolCallPart, validated: dict[str, Any]) -> AbstractContextManager[None]:
        names = [definition.name for definition in self._definitions]
        if self._gate is None or call.tool_name not in names:
            return nullcontext()
        # As the code gave them, unless validation has made another plain value of one, as 200 of "200".
        arguments = call.args_as_dict()
        plain = {key: value for key, value in validated.items() if type(value) in (str, int, float, bool)}
        return self._gate.guard_by_hook(names)(call.tool_name, arguments | plain)

    async def _caught_up(self, ctx: RunContext[Any]) -> Gate:
        """The gate, with the tools and the messages as they are now."""
        toolset = CodeModeToolset.from_run_context(ctx)
        if toolset is None or ctx.tool_manager is None:
            raise InputError("CodeModeGate: the tools of this code mode cannot be found")
        native = ctx.tool_manager.tools or {}
        wrapped = await toolset.wrapped.get_tools(ctx)
        definitions = [tool.tool_def for name, tool in wrapped.items() if name not in native]
        if self._gate is None or definitions != self._definitions:
            checker = self._checker(definitions, toolset, ctx)
            if self._gate is None:
                self._gate = Gate(checker, policy=self._policy, approve=self._approve)
                if toolset.repl_store is not None:
                    self._gate.define(None)
            else:
                self._gate.checker = checker
            self._definitions = definitions
            self._gate.guard_by_hook(definition.name for definition in definitions)
        for part in (part for message in ctx.messages[self._messages_read :] for part in message.parts):
            if isinstance(part, UserPromptPart):
                self._gate.begin(_as_text(part.content))
            elif isinstance(part, ToolReturnPart) and part.outcome == "success":
                self._gate.record("", _as_text(part.content))
        self._messages_read = len(ctx.messages)
        return self._gate

    def _checker(
        self, definitions: list[ToolDefinition], toolset: CodeModeToolset[Any], ctx: RunContext[Any]
    ) -> Checker:
        outputs = [_identifier(each.name) for each in ctx.output_tools.values()] if toolset.allow_final_output else []
        host = replace(load_host("pydantic-ai"), async_tools=None, predefined=frozenset(outputs))
        if host.imports is not None:
            host = replace(host, imports=frozenset({*host.imports, *(toolset.external_modules or ())}))
        return Checker(Registry(map(_tool, definitions)), host=host, **self._options)


def _tool(definition: ToolDefinition) -> Tool:
    output = definition.return_schema
    if output and list(output.get("properties", ())) == ["result"]:
        # An MCP server's wrapper, which the client takes off, looks the same as a model with that one field.
        shared = {key: output[key] for key in ("$defs",) if key in output}
        output = {"anyOf": [output, output["properties"]["result"]], **shared}
    entry = {"name": definition.name, "description": definition.description}
    schemas = {"inputSchema": definition.parameters_json_schema, "outputSchema": output}
    [tool] = load_registry([{**entry, **_without_binary(schemas)}])
    return replace(tool, is_async=not definition.sequential)


def _identifier(name: str) -> str:
    """The name of a tool within the sandbox."""
    name = re.sub(r"^(?=\d)|[^0-9A-Za-z_]", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def _without_binary(schema: Any) -> Any:
    """`bytes` enter and leave the sandbox as they are, though their schema says `string`."""
    if isinstance(schema, list):
        return list(map(_without_binary, schema))
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "string" and schema.get("format") in ("binary", "base64", "base64url"):
        return {key: value for key, value in schema.items() if key in ("description", "default")}
    return {key: _without_binary(value) for key, value in schema.items()}


def _learn(gate: Gate, tool: str, result: object) -> None:
    with suppress(Exception):  # What cannot be dumped teaches nothing.
        if not _holds_bytes(_ANY.dump_python(result)):
            gate.learn(tool, to_jsonable_python(result, serialize_unknown=True))


def _holds_bytes(value: object) -> bool:
    if isinstance(value, dict | list | tuple | set):
        return any(map(_holds_bytes, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bytes | bytearray)


def _as_text(value: object) -> str:
    """What the model reads: `{"output": ..., "result": ...}` of a step, or the parts of a prompt."""
    if isinstance(value, dict) and value.keys() <= {"output", "result"}:
        return "\n".join(map(str, value.values()))
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)
