"""Writes tools as a typed `.pyi` module, for a prompt or a type checker."""

import inspect
import math
import re
from collections.abc import Iterable, Iterator
from textwrap import indent

from contractcheck.registry.stub_types import Types, escaped, literal, note_on
from contractcheck.registry.tool import KEYWORD_ONLY, POSITIONAL_ONLY, VAR_KEYWORD, Parameter, Tool, identifier
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Const, Known, Scalar, Slot

LINE_WIDTH = 110

# A tool, or the members of a namespace.
Members = dict[str, "Tool | Members"]


def stubs_of(tools: Iterable[Tool], async_tools: bool | None = None, results: str | None = None) -> str:
    """`async_tools` and `results` are the host's keys of those names; None leaves it to each tool's declaration."""
    members = _grouped([tool for tool in tools if not tool.is_direct_only])
    types = Types(set(_names_in(members)))
    functions = list(_Writer(types, async_tools, results).members(members, is_nested=False))
    # A name that starts with `_` is private unless it is listed.
    listed = f"__all__ = [{', '.join(map(literal, members))}]" if any(name[0] == "_" for name in members) else ""
    return "\n\n".join(filter(None, ["\n".join(types.imports), listed, *types.definitions, *functions])) + "\n"


def _grouped(tools: list[Tool]) -> Members:
    """`crm.find` goes into a namespace, unless `crm` is a tool too: then it is `crm_find`, as on flat hosts."""
    names = {tool.python_name for tool in tools}
    root: Members = {}
    for tool in tools:
        parts = tool.python_name.split(".")
        if any(".".join(parts[:end]) in names for end in range(1, len(parts))):
            parts = ["_".join(parts)]
        members = root
        for part in parts[:-1]:
            inner = members.setdefault(part, {})
            assert isinstance(inner, dict)
            members = inner
        members[parts[-1]] = tool
    return root


def _names_in(members: Members) -> Iterator[str]:
    for name, member in members.items():
        yield name
        if isinstance(member, dict):
            yield from _names_in(member)


class _Writer:
    def __init__(self, types: Types, async_tools: bool | None, results: str | None) -> None:
        self._types, self._async_tools, self._results = types, async_tools, results

    def members(self, members: Members, is_nested: bool) -> Iterator[str]:
        for name, member in members.items():
            if isinstance(member, dict):
                yield f"class {name}:\n" + indent("\n\n".join(self.members(member, is_nested=True)), "    ")
            else:
                decorator = f"@{self._types.standard('staticmethod')}\n" if is_nested else ""
                yield decorator + self._function(name, member)

    def _function(self, name: str, tool: Tool) -> str:
        is_async = tool.is_async if self._async_tools is None else self._async_tools
        names = _parameter_names(tool)
        parameters = list(self._parameters(tool, names))
        start = f"{'async ' if is_async else ''}def {name}("
        end = f") -> {self._types.annotation(received(tool, self._results), (f'{name} result',))}:"
        head = f"{start}{', '.join(parameters)}{end}"
        if len(head) > LINE_WIDTH and parameters:
            head = "\n".join([start, *(f"    {parameter}," for parameter in parameters), end])
        text = "\n\n".join(filter(None, self._paragraphs(tool, name, names)))
        return f"{head}\n{indent(_docstring(text), '    ')}" if text else f"{head} ..."

    def _parameters(self, tool: Tool, names: dict[Parameter, str]) -> Iterator[str]:
        if not tool.lists_parameters and not tool.parameters:
            yield from (f"{stars}: {self._types.standard('Any')}" for stars in ("*args", "**kwargs"))
        by_position, has_default = True, False
        for parameter, following in zip(tool.parameters, [*tool.parameters[1:], None], strict=False):
            text = f"{names[parameter]}: {self._types.annotation(parameter.schema, (tool.name, parameter.name))}"
            if parameter.is_variadic or parameter.kind is VAR_KEYWORD:
                by_position = False
                yield f"*{text}" if parameter.is_variadic else f"**{text}"
                continue
            # JSON Schema lets a required parameter follow an optional one; Python does only by keyword.
            if by_position and (parameter.kind is KEYWORD_ONLY or (has_default and parameter.required)):
                by_position = False
                yield "*"
            has_default |= not parameter.required
            yield text if parameter.required else f"{text} = {default_of(parameter.schema)}"
            if parameter.kind is POSITIONAL_ONLY and (following is None or following.kind is not POSITIONAL_ONLY):
                yield "/"

    def _paragraphs(self, tool: Tool, name: str, names: dict[Parameter, str]) -> Iterator[str]:
        yield inspect.cleandoc(tool.description)
        said = " ".join(tool.description.split())
        notes = {names[each]: note for each in tool.parameters if (note := note_on(each.schema)) not in said}
        if notes:
            yield "\n".join(["Args:", *(f"    {parameter}: {note}" for parameter, note in notes.items())])
        if content := _content_of(received(tool, self._results)):
            yield f"Returns JSON text that parses to `{self._types.annotation(content, (f'{name} result',))}`."
        # Not as the annotation, of which a type checker would make errors.
        if tool.learned:
            content = _content_of(tool.learned)
            seen = self._types.annotation(content or tool.learned, (f"{name} result",))
            is_text = content and len(tool.learned.shapes) == 1
            yield f"Results seen so far were {'text that parses to ' if is_text else ''}`{seen}`."


def received(tool: Tool, results: str | None) -> Slot | None:
    """The result as the host hands it over. A Python signature already says that."""
    if tool.is_async is None and results == "unwrapped" and tool.wrapped_output:
        return tool.wrapped_output
    is_text = tool.output and all(shape.python_type is str for shape in tool.output.shapes)
    if tool.is_async is None and results == "text" and not is_text:
        return Known((Scalar(str, parsed=tool.output),))
    return tool.output


def _content_of(output: Slot | None) -> Slot | None:
    """What the text of a result holds, where that is declared."""
    parsed = (shape.parsed for shape in (output.shapes if output else ()) if isinstance(shape, Scalar))
    return next((slot for slot in parsed if isinstance(slot, Schema)), None)


def _parameter_names(tool: Tool) -> dict[Parameter, str]:
    names: dict[Parameter, str] = {}
    for parameter in sorted(tool.parameters, key=lambda each: identifier(each.name) != each.name):
        name = identifier(parameter.name)
        while name in names.values():
            name += "_"
        names[parameter] = name
    return names


def default_of(schema: Schema) -> str:
    """Only a default that the annotation allows, since schemas often give `null` for a string."""
    for value in schema.values_of("default")[:1]:
        classes = (float, int) if type(value) is int else (type(value),)
        is_plain = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
        if is_plain and any(
            shape == Const(value) or (isinstance(shape, Scalar) and shape.cls in classes) for shape in schema.shapes
        ):
            return literal(value)
    return "..."


def _docstring(text: str) -> str:
    safe = escaped(text.replace("\r\n", "\n").expandtabs(4).replace("\\", "\\\\"))
    safe = re.sub(r'"(?=""|\Z)', r'\\"', safe)
    return f'"""{safe}\n"""' if "\n" in safe else f'"""{safe}"""'
