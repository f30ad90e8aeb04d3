"""Live callables and clients, and the tools of agent frameworks. Their attributes tell them; none is imported."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.registry import under
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.tool import Tool

_SMOLAGENTS_ATTRIBUTES = ("description", "inputs", "output_type", "output_schema")
_PLAIN_DATA = (dict, list, tuple, str, int, float, type(None))


def _is_langchain(thing: object) -> bool:
    return hasattr(type(thing), "tool_call_schema")


def _is_smolagents(thing: object) -> bool:
    """A tool, or a managed agent."""
    return callable(thing) and isinstance(getattr(thing, "inputs", None), dict) and hasattr(thing, "output_type")


def _is_agent_sdk(thing: object) -> bool:
    return type(thing).__name__ == "SdkMcpTool"


def _is_client(thing: object) -> bool:
    if isinstance(thing, _PLAIN_DATA) or _is_smolagents(thing) or (callable(thing) and not isinstance(thing, type)):
        return False
    from contractcheck.registry.python.live_clients import is_client

    return is_client(thing)


def _is_live(thing: object) -> bool:
    return callable(thing) or _is_langchain(thing) or _is_agent_sdk(thing) or _is_client(thing)


def _recognises(source: RegistrySource) -> bool:
    """One tool, or several by name. A list hands over its entries one by one."""
    things = source.data.values() if isinstance(source.data, Mapping) and source.data else [source.data]
    return all(map(_is_live, things))


def _read(source: RegistrySource) -> Iterator[Tool]:
    is_named = isinstance(source.data, Mapping)
    for name, thing in source.data.items() if is_named else [(None, source.data)]:
        is_tool = _is_langchain(thing) or _is_agent_sdk(thing)
        # A class under a name of its own, or among other tools, is called to make an object.
        is_constructor = isinstance(thing, type) and (is_named or bool(source.pointer))
        if not is_tool and not is_constructor and _is_client(thing):
            yield from _client_tools(name, thing, source)
            continue
        if not isinstance(name := name if is_named else _own_name(thing), str) or name == "<lambda>":
            raise InputError(f'{source.place}: this tool has no name; give it as {{"name": tool}}')
        read = _langchain_tool if _is_langchain(thing) else _agent_sdk_tool if _is_agent_sdk(thing) else _callable_tool
        yield read(name, thing, source)


def _client_tools(name: str | None, client: object, source: RegistrySource) -> Iterator[Tool]:
    from contractcheck.registry.python.clients import USUAL_NAME
    from contractcheck.registry.python.live_clients import methods_of

    def doubt(attribute: str) -> None:
        source.note("left-out", f"the property `{attribute}` is left out: it is not run, and its class cannot be told")

    methods = {f"{name}.{dotted}" if name else dotted: method for dotted, method in methods_of(client, doubt)}
    for tool in _callable_tools(methods, source):
        yield tool if name else under(USUAL_NAME, tool)


def _agent_sdk_tool(name: str, thing: Any, source: RegistrySource) -> Tool:
    from contractcheck.registry.annotations import Annotations
    from contractcheck.registry.python.classes import View
    from contractcheck.registry.python.listings import is_json_schema
    from contractcheck.registry.python.live import Stubs
    from contractcheck.registry.python.module import ParsedModule

    given = thing.input_schema
    if isinstance(given, dict) and is_json_schema(given):
        schema = given
    elif isinstance(given, dict) or hasattr(given, "__required_keys__"):
        stubs = Stubs()
        root = ast.parse(stubs.record(given), mode="eval").body
        annotations = Annotations(ParsedModule(ast.parse("\n".join(stubs.classes()))), View(True, is_json=True))
        schema = annotations.document(annotations.schema(root))
    else:
        schema = {"type": "object"}
    hints = thing.annotations.model_dump(by_alias=True) if hasattr(thing.annotations, "model_dump") else None
    data = {"description": thing.description, "input_schema": schema, "annotations": hints}
    return tool_from_schemas(Entry(replace(source, data=data), name=name), "input_schema", "output_schema")


def _own_name(thing: Any) -> object:
    return getattr(thing, "name", None) or getattr(getattr(thing, "func", thing), "__name__", None)


def _callable_tool(name: str, thing: Any, source: RegistrySource) -> Tool:
    return _callable_tools({name: thing}, source)[0]


def _callable_tools(things: Mapping[str, Any], source: RegistrySource) -> list[Tool]:
    """Those that are read together share the work on their classes."""
    from contractcheck.registry.python.live import Stubs
    from contractcheck.registry.python.marks import Declaration
    from contractcheck.registry.python.module import Function, ParsedModule
    from contractcheck.registry.python.signatures import Signatures

    stubs, declarations = Stubs(), []
    classes: list[ast.stmt] = []
    for name, thing in things.items():
        is_smolagents = _is_smolagents(thing)
        try:
            text = stubs.function(getattr(thing, "forward", thing) if is_smolagents else thing)
            function, *met = ast.parse("\n".join([text, *stubs.classes()])).body
        except (ValueError, TypeError, SyntaxError):  # No call of it can be called wrong, then.
            function, met = ast.Pass(), []
        classes += met
        declaration = Declaration(name, function if isinstance(function, Function) else None)
        if is_smolagents:
            values = {key: getattr(thing, key, None) for key in _SMOLAGENTS_ATTRIBUTES}
            declaration = replace(declaration, options={}, values=values)
        declarations.append(declaration)
    return list(map(Signatures(ParsedModule(ast.Module(classes, [])), source).tool, declarations))


def _langchain_tool(name: str, thing: Any, source: RegistrySource) -> Tool:
    function = getattr(thing, "func", None) or getattr(thing, "coroutine", None) or thing._run  # noqa: SLF001
    inner = _callable_tool(name, function, source)
    if thing.args_schema is None and hasattr(thing, "func"):  # It takes one text, under any name.
        tool = replace(inner, description=thing.description, parameters=(), lists_parameters=False)
    else:
        schema = thing.tool_call_schema
        try:
            schema = schema if isinstance(schema, Mapping) else schema.model_json_schema()
        except Exception as error:  # Pydantic has several errors for a type that JSON cannot hold.
            raise InputError(f"{source.name}: tool `{name}`: its arguments have no JSON Schema: {error}") from error
        entry = Entry(replace(source, data={"description": thing.description, "args_schema": schema}), name=name)
        tool = tool_from_schemas(entry, "args_schema", "output_schema")
    # LangChain runs either kind of function either way, so only the host knows whether a program awaits it.
    return replace(tool, is_async=None, output=inner.output if thing.response_format == "content" else None)


DIALECT = Dialect("live functions or tools", _recognises, _read, rank=1)
