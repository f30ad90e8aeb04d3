"""A tool of OpenAI's Chat Completions API: the Responses form, one level down under `function` or `custom`."""

from collections.abc import Iterable

from contractcheck.registry.dialects import Dialect, RegistrySource, dialect_of
from contractcheck.registry.dialects.openai_responses import custom_tool, function_tool
from contractcheck.registry.tool import Tool


def _recognises(source: RegistrySource) -> bool:
    # With `arguments` it is a call of a tool.
    is_function = isinstance(source.get("function"), dict) and not source.at("function").has("arguments")
    return is_function or (source.get("type") == "custom" and source.has("custom"))


def _read(source: RegistrySource) -> Iterable[Tool]:
    if not isinstance(source.get("function"), dict):
        return [custom_tool(source.at("custom"))]
    # Gateways put other dialects' functions in this wrapper.
    dialect = dialect_of(function := source.at("function"), least_rank=0)
    return dialect.read(function) if dialect else [function_tool(function)]


DIALECT = Dialect("OpenAI", _recognises, _read)
