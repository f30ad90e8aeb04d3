"""The calls and the places in results that a check is about. An answer of None means that it cannot be told."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from contractcheck.dataflow.domain.outputs import KEY_OF
from contractcheck.dataflow.domain.provenance import Origin, Output, in_order
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.graph import CallGraph
from contractcheck.english.words import names
from contractcheck.registry.contracts import general
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rubric.values import Wanted, all_of, any_of, has_value
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path
from contractcheck.shapes.shape import literal_text


class CallPattern(NamedTuple):
    """The calls of a tool that have these arguments."""

    tool: Tool
    arguments: tuple[tuple[Parameter, Path, Wanted], ...] = ()

    def matches(self, call: ToolCall, graph: CallGraph) -> bool | None:
        if call.tool is not self.tool:
            return False
        return all_of(has_value(call, parameter, path, [wanted], graph) for parameter, path, wanted in self.arguments)


class Calls:
    """The calls that match one of several patterns."""

    def __init__(self, patterns: list[CallPattern], spelled: list[str], arguments: Mapping[str, object]) -> None:
        self.spelled, self.by_tool = spelled, dict[Tool, list[CallPattern]]()
        for pattern in patterns:
            self.by_tool.setdefault(pattern.tool, []).append(pattern)
        self.tools = list(self.by_tool)
        self.has_arguments = any(pattern.arguments for pattern in patterns)
        shown = names(f"{name}={literal_text(value)}" for name, value in arguments.items())
        self._text = names(spelled, "or") + (f" with {shown}" if shown else "")

    def __str__(self) -> str:
        return self._text

    def among(self, calls: Iterable[ToolCall], graph: CallGraph) -> dict[ToolCall, bool | None]:
        """Those that match, or may."""
        by_tool = self.by_tool
        found: dict[ToolCall, bool | None] = {call: True for call in calls if call.invocation.tool in by_tool}
        if not self.has_arguments:
            return found
        matches = ((call, any_of(each.matches(call, graph) for each in by_tool[call.tool])) for call in found)
        return {call: match for call, match in matches if match is not False}


class OutputPath(NamedTuple):
    """A tool's result, or a part of it."""

    call: CallPattern
    path: Path

    def overlaps(self, output: Output, graph: CallGraph) -> bool | None:
        """Whether the output is this place, a part of it, or something that holds it."""
        if output.call.tool is not self.call.tool or not all(map(_is_same_step, self.path, output.path)):
            return False
        return not self.call.arguments or any_of(self.call.matches(each, graph) for each in graph.calls_at(output.call))


class Places:
    def __init__(self, paths: list[OutputPath], spelled: list[str]) -> None:
        self.paths, self.tools = paths, {each.call.tool for each in paths}
        self._text = names(spelled, "or")

    def __bool__(self) -> bool:
        """Whether any is named, even one that the registry lacks."""
        return bool(self._text)

    def __str__(self) -> str:
        return self._text

    def among(self, origins: Iterable[Origin], graph: CallGraph, within: bool = False) -> dict[Output, bool | None]:
        """Those that overlap one of the places, or may. With `within`, not those that only hold one."""
        found: dict[Output, bool | None] = {}
        for output in in_order(each for each in origins if type(each) is Output and each.call.tool in self.tools):
            paths = (each for each in self.paths if not within or len(output.path) >= len(each.path))
            if (match := any_of(each.overlaps(output, graph) for each in paths)) is not False:
                found[output] = match
        return found

    def hold(self, origins: Iterable[Origin], graph: CallGraph, within: bool = False) -> bool | None:
        return any_of(self.among(origins, graph, within).values())


def _is_same_step(mine: object, theirs: object) -> bool:
    if mine == theirs or ANY_KEY in (mine, theirs) or theirs == KEY_OF:
        return True
    return ANY_ELEMENT in (mine, theirs) and general((mine,)) == general((theirs,))
