"""Resolves the tools, parameters and places that a check names, or says exactly which one is not there."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from contractcheck.forms import did_you_mean
from contractcheck.registry.contracts import parse_path
from contractcheck.registry.declarations import producer_of
from contractcheck.registry.effects import Effect
from contractcheck.registry.registry import Registry, in_namespace
from contractcheck.registry.schema_faults import schema_faults
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rubric.patterns import CallPattern, Calls, OutputPath, Places
from contractcheck.rubric.values import Wanted
from contractcheck.shapes.paths import ANY_ELEMENT, Path, descendants, dotted, has_path
from contractcheck.shapes.schema import Schema

Names = str | list[str]
ANY_WRITE = "@write"
_WITH_ARGUMENTS = re.compile(r"([^()]+)(\(\s*\w+\s*=.*\))([^()]*)", re.DOTALL)


class BadCheck(Exception):
    def __init__(self, path: tuple[str | int, ...], cause: str) -> None:
        super().__init__(cause)
        self.path = path


@dataclass(frozen=True)
class References:
    registry: Registry
    replaceable: frozenset[Tool] = frozenset()
    # Where in the rubric the names stand.
    path: tuple[str | int, ...] = ()
    version: int = 1
    # A policy serves many registries, so it may name tools that this one lacks.
    standing: bool = False
    by_model: bool = False

    def at(self, *steps: str | int) -> "References":
        return replace(self, path=(*self.path, *steps))

    def unknown(self, kind: str, name: str, known: Iterable[str]) -> BadCheck:
        return BadCheck(self.path, f"there is no {kind} `{name}`{did_you_mean(name, known)}")

    def tools(self, given: Names) -> list[Tool]:
        return list(dict.fromkeys(tool for name in listed(given) for tool in self._named(name)))

    def calls(self, given: Names, arguments: Mapping[str, object] | None = None) -> Calls:
        """Each name may carry arguments of its own, as in `get_order(order_id="A-1")`."""
        patterns: list[CallPattern] = []
        spelled = []
        for text in listed(given):
            name, own, rest = self._split(text)
            patterns += self._patterns(name + rest, {**(arguments or {}), **own})
            spelled.append(tool.python_name if (tool := self.registry.get(text)) else text)
        return Calls(patterns, spelled, arguments or {})

    def places(self, given: Names) -> Places:
        found, spelled = [], []
        for text in listed(given):
            name, arguments, rest = self._split(text)
            plain = (name + rest).replace("()", "")
            if producer := producer_of(self.registry, plain):
                name, path = producer[0].name, producer[1]
                spelled.append(text if arguments else f"{producer[0].python_name}(){dotted(path)}")
            else:
                name, path = self._tools_and_path(plain)
                spelled.append(text)
            patterns = list(self._patterns(name, arguments))
            having = [each for each in patterns if not each.tool.output or has_path(each.tool.output.shapes, path)]
            if patterns and not having and (producer or not self.standing):
                tool = patterns[0].tool
                fields = descendants(tool.output.shapes if tool.output else ())
                raise self.unknown("result field", text, [tool.name + dotted(each) for each, _ in fields])
            found += [OutputPath(each, path) for each in having]
        return Places(found, spelled)

    def parameters(self, calls: Calls, text: str) -> dict[Tool, tuple[Parameter, Path]]:
        """Of the tools that a glob stands for, those that lack the parameter are left out."""
        found = {tool: parameter for tool in calls.tools if (parameter := _parameter(tool, text))}
        for tool in calls.tools:
            if tool not in found and (tool.python_name in calls.spelled or not (found or self.standing)):
                raise self.no_parameter(tool, text)
        return found

    def schema(self, root: dict[str, Any]) -> Schema:
        schema = Schema.of(root)
        for pointer, cause in schema_faults(schema.document):
            raise BadCheck((*self.path, *pointer.split("/")[1:]), cause)
        return schema

    def wanted(self, value: object) -> Wanted:
        try:
            return Wanted(value, has_matchers=self.version > 1)
        except ValueError as error:
            raise BadCheck(self.path, str(error)) from None

    def _named(self, name: str) -> list[Tool]:
        if tool := self.registry.get(name):
            return [tool]
        found = [tool for tool in self.registry if self.version > 1 and _is_among(tool, name)]
        if name.startswith("@") and name != ANY_WRITE:
            raise self.unknown("group of tools", name, [ANY_WRITE])
        if not (found or self.standing or (name == ANY_WRITE and self.version > 1)):
            raise self.unknown("tool", name, (each.name for each in self.registry))
        return found

    def _tools_and_path(self, text: str) -> tuple[str, Path]:
        """For a glob, which may hold dots as a tool's name may. The longest that stands for a tool wins."""
        ends = [at for at, character in enumerate(text + ".") if character in ".["]
        end = next((at for at in reversed(ends) if any(_is_among(t, text[:at]) for t in self.registry)), ends[0])
        return text[:end], parse_path(text[end:])

    def _patterns(self, name: str, arguments: Mapping[str, object]) -> Iterator[CallPattern]:
        tools, is_exact = self._named(name), self.registry.get(name) is not None
        having = [tool for tool in tools if all(_parameter(tool, each) for each in arguments)]
        if tools and not having and (is_exact or not self.standing):
            lacking = next(each for each in arguments if not _parameter(tools[0], each))
            raise self._beside("with", lacking).no_parameter(tools[0], lacking)
        for tool in having:
            found = ((_parameter(tool, each), self.wanted(value)) for each, value in arguments.items())
            yield CallPattern(tool, tuple((*parameter, wanted) for parameter, wanted in found if parameter))

    def _beside(self, *steps: str) -> "References":
        return replace(self, path=(*self.path[:-1], *steps)) if self.path[-1:] == ("tool",) else self

    def no_parameter(self, tool: Tool, text: str) -> BadCheck:
        return self.unknown(f"parameter of `{tool.name}` named", text, (each.name for each in tool.parameters))

    def _split(self, text: str) -> tuple[str, dict[str, object], str]:
        """A name, the arguments in brackets behind it, and what follows them."""
        found = _WITH_ARGUMENTS.fullmatch(text) if self.version > 1 and not self.registry.get(text) else None
        if not found:
            if self.version > 1 and "(" in text.replace("()", "") and not self.registry.get(text):
                raise BadCheck(self.path, f"`{text}`: write each argument as `name=literal`")
            return text, {}, ""
        try:
            # A parameter may be named like a keyword.
            call = ast.parse("f" + re.sub(r"""("[^"]*"|'[^']*')|\b(\w+)\s*=""", _escaped, found[2]), mode="eval").body
            keywords = call.keywords if isinstance(call, ast.Call) else []
            return found[1], {str(each.arg)[1:]: _literal(each.value) for each in keywords}, found[3]
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise BadCheck(self.path, f"`{text}`: write each argument as `name=literal`") from None


def listed(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else given


def _escaped(found: re.Match[str]) -> str:
    return found[1] or f"_{found[2]}="


def _literal(node: ast.expr) -> object:
    spelled_as_json = {"true": True, "false": False, "null": None}
    if isinstance(node, ast.Name) and node.id in spelled_as_json:
        return spelled_as_json[node.id]
    return ast.literal_eval(node)


def _is_among(tool: Tool, group: str) -> bool:
    if group == ANY_WRITE:
        return tool.effect is not Effect.READ
    # A prefix that a registry is given must not take its tools out of a policy's reach.
    spellings = (tool.name, tool.python_name, in_namespace(tool).name, tool.python_name.rpartition(".")[2])
    return any(fnmatchcase(spelling, group) for spelling in spellings)


def _parameter(tool: Tool, text: str) -> tuple[Parameter, Path] | None:
    """The parameter, and the path inside it."""
    by_name = {parameter.name: parameter for parameter in tool.parameters}
    name, *path = (text,) if text in by_name else parse_path(text) or ("",)
    parameter = by_name.get(str(name))
    if parameter and parameter.is_variadic and path[:1] == [ANY_ELEMENT]:
        path = path[1:]
    return (parameter, tuple(path)) if parameter and has_path(parameter.schema.shapes, tuple(path)) else None
