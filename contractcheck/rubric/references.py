"""Resolves the tools, parameters and places that a check names, or says exactly which one is not there."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from contractcheck.dataflow.domain.outputs import KEY_OF
from contractcheck.dataflow.domain.provenance import Output
from contractcheck.forms import did_you_mean
from contractcheck.registry.contracts import general, parse_path
from contractcheck.registry.declarations import producer_of
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path, descendants, dotted, has_path

Names = str | list[str]


class BadCheck(Exception):
    def __init__(self, path: tuple[str | int, ...], cause: str) -> None:
        super().__init__(cause)
        self.path = path


@dataclass(frozen=True)
class OutputPath:
    """A tool's result, or a part of it."""

    tool: Tool
    path: Path

    def overlaps(self, output: Output) -> bool:
        """Whether the output is this place, a part of it, or something that holds it."""
        steps = zip(self.path, output.path, strict=False)
        return output.call.tool is self.tool and all(_is_same_step(mine, theirs) for mine, theirs in steps)

    def __str__(self) -> str:
        return f"{self.tool.python_name}(){dotted(self.path)}"


def _is_same_step(mine: object, theirs: object) -> bool:
    is_any_element = ANY_ELEMENT in (mine, theirs) and general((mine,)) == general((theirs,))
    return mine == theirs or is_any_element or ANY_KEY in (mine, theirs) or theirs == KEY_OF


@dataclass(frozen=True)
class References:
    registry: Registry
    replaceable: frozenset[Tool] = frozenset()
    # Where in the rubric the names stand.
    path: tuple[str | int, ...] = ()

    def at(self, *steps: str | int) -> "References":
        return replace(self, path=(*self.path, *steps))

    def unknown(self, kind: str, name: str, known: Iterable[str]) -> BadCheck:
        return BadCheck(self.path, f"there is no {kind} `{name}`{did_you_mean(name, known)}")

    def tools(self, given: Names) -> list[Tool]:
        found = []
        for name in _listed(given):
            if (tool := self.registry.get(name)) is None:
                raise self.unknown("tool", name, (each.name for each in self.registry))
            found.append(tool)
        return found

    def places(self, given: Names) -> list[OutputPath]:
        found = []
        for text in _listed(given):
            producer = producer_of(self.registry, text.replace("()", ""))
            if producer is None:
                raise self.unknown(
                    "tool", text.partition(".")[0].partition("[")[0], (each.name for each in self.registry)
                )
            tool, path = producer
            if tool.output and not has_path(tool.output.shapes, path):
                known = [tool.name + dotted(each) for each, _ in descendants(tool.output.shapes)]
                raise self.unknown("result field", text, known)
            found.append(OutputPath(tool, path))
        return found

    def parameter(self, tool: Tool, text: str) -> tuple[Parameter, Path]:
        """The parameter, and the path inside it."""
        by_name = {parameter.name: parameter for parameter in tool.parameters}
        name, *path = (text,) if text in by_name else parse_path(text) or ("",)
        parameter = by_name.get(str(name))
        if parameter and parameter.is_variadic and path[:1] == [ANY_ELEMENT]:
            path = path[1:]
        if parameter is None or not has_path(parameter.schema.shapes, tuple(path)):
            raise self.unknown(f"parameter of `{tool.name}` named", text, by_name)
        return parameter, tuple(path)


def _listed(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else given
