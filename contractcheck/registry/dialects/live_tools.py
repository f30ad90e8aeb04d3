"""Live callables, and the tools of smolagents and LangChain. They are told by their attributes; none is imported."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.schema_tools import Entry, tool_from_schemas
from contractcheck.registry.tool import Tool

_SMOLAGENTS_ATTRIBUTES = ("description", "inputs", "output_type", "output_schema")


def _is_langchain(thing: object) -> bool:
    return hasattr(type(thing), "tool_call_schema")


def _is_smolagents(thing: object) -> bool:
    """A tool, or a managed agent."""
    return callable(thing) and isinstance(getattr(thing, "inputs", None), dict) and hasattr(thing, "output_type")


def _is_live(thing: object) -> bool:
    return callable(thing) or _is_langchain(thing)


def _recognises(source: RegistrySource) -> bool:
    """One tool, or several by name. A list hands over its entries one by one."""
    things = source.data.values() if isinstance(source.data, Mapping) and source.data else [source.data]
    return all(map(_is_live, things))


def _read(source: RegistrySource) -> Iterator[Tool]:
    named = source.data if isinstance(source.data, Mapping) else {_own_name(source.data): source.data}
    for name, thing in named.items():
        if not isinstance(name, str) or name == "<lambda>":
            raise InputError(f'{source.place}: this tool has no name; give it as {{"name": tool}}')
        yield (_langchain_tool if _is_langchain(thing) else _callable_tool)(name, thing, source)


def _own_name(thing: Any) -> object:
    return getattr(thing, "name", None) or getattr(getattr(thing, "func", thing), "__name__", None)


def _callable_tool(name: str, thing: Any, source: RegistrySource) -> Tool:
    from contractcheck.registry.python.live import Stubs
    from contractcheck.registry.python.marks import Declaration
    from contractcheck.registry.python.module import ParsedModule
    from contractcheck.registry.python.signatures import Signatures

    stubs, is_smolagents = Stubs(), _is_smolagents(thing)
    try:
        text = stubs.function(getattr(thing, "forward", thing) if is_smolagents else thing)
        module = ParsedModule(ast.parse("\n".join([text, *stubs.classes()])))
    except (ValueError, TypeError, SyntaxError):  # No call of it can be called wrong, then.
        module = ParsedModule(ast.parse(""))
    declaration = Declaration(name, next(iter(module.functions), None))
    if is_smolagents:
        values = {key: getattr(thing, key, None) for key in _SMOLAGENTS_ATTRIBUTES}
        declaration = replace(declaration, options={}, values=values)
    return Signatures(module, source).tool(declaration)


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
