"""The graph of tool calls: a node for each invocation and answer, with data, control and order edges."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.domain.provenance import (
    Absence,
    Caught,
    Invocation,
    Origin,
    Output,
    ProgramLiteral,
    in_order,
)
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, Emission, ToolCall
from contractcheck.lazy import lazy
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import dotted

GraphNode = ToolCall | Emission


class Input(NamedTuple):
    """A value that a node takes: an argument, a part that the program put into one, or the answer."""

    name: str
    value: Snapshot
    argument: Argument | None


class DataEdge(NamedTuple):
    source: Output
    target: GraphNode
    input: Input


class ControlEdge(NamedTuple):
    """The output decides whether the target runs, or which value it gets."""

    source: Output
    target: GraphNode


class OrderEdge(NamedTuple):
    source: ToolCall
    target: ToolCall


class Lineage(NamedTuple):
    """All that a value goes back to, through every tool on the way."""

    # What it is made of, and that together with whatever chose it.
    data: set[Origin]
    influences: set[Origin]

    @property
    def literals(self) -> list[object]:
        return [origin.value for origin in self.influences if isinstance(origin, ProgramLiteral)]


class CallGraph:
    """Of one program or step. Its edges may start at calls of `earlier` steps."""

    def __init__(self, analysis: Analysis, earlier: Mapping[Invocation, ToolCall]) -> None:
        self._earlier = earlier
        self.calls = analysis.calls
        self.answers = [answer for answer in analysis.answers if answer.is_reached]

    @property
    def nodes(self) -> list[GraphNode]:
        return [*self.calls, *self.answers]

    @property
    def edges(self) -> list[DataEdge | ControlEdge | OrderEdge]:
        return [
            *(edge for node in self.nodes for edge in self.data_edges(node)),
            *(edge for node in self.nodes for edge in self.control_edges(node)),
            *(edge for call in self.calls for edge in self.order_edges(call)),
        ]

    def inputs(self, node: GraphNode) -> list[Input]:
        if isinstance(node, Emission):
            return [Input("value" + dotted(path), part, None) for path, part in node.value.parts()]
        return [
            Input(each.name + dotted(path), part, each) for each in node.arguments for path, part in each.value.parts()
        ]

    def data_edges(self, node: GraphNode) -> list[DataEdge]:
        return [DataEdge(output, node, each) for each in self.inputs(node) for output in each.value.provenance.outputs]

    def control_edges(self, node: GraphNode) -> list[ControlEdge]:
        """Those that other edges do not imply: taking `rows[].id` needs no edge from `rows`."""
        parts = [value.provenance for value in _values_of(node)]
        data = {origin for part in parts for origin in part.origins}
        control = in_order(node.control.union(*(part.control for part in parts)) - data)
        holders = {(o.call, o.path[:end]) for o in (*in_order(data), *control) for end in range(len(o.path))}
        return [ControlEdge(output, node) for output in control if (output.call, output.path) not in holders]

    def order_edges(self, call: ToolCall) -> list[OrderEdge]:
        """From the nearest call that surely runs before, and from those that may run between the two."""
        before = [other for other in self.calls if other is not call and call.may_follow(other)]
        nearest = next((other for other in reversed(before) if call.surely_follows(other)), None)
        direct = [other for other in before if nearest is None or other is nearest or not nearest.may_follow(other)]
        return [OrderEdge(other, call) for other in direct]

    def calls_of(self, tools: Collection[Tool]) -> list[ToolCall]:
        """Those of earlier steps too."""
        return [call for call in self.all_calls if call.invocation.tool in tools]

    def count_of(self, tool: Tool) -> int:
        return self._counts[tool]

    @lazy
    def _counts(self) -> Counter[Tool]:
        return Counter(call.tool for call in self.all_calls)

    @lazy
    def all_calls(self) -> list[ToolCall]:
        return [*self._earlier.values(), *self.calls]

    def calls_at(self, invocation: Invocation) -> list[ToolCall]:
        """What is known of one invocation: a `finally` block, for one, is analysed once for each way into it."""
        return [self._earlier[invocation]] if invocation in self._earlier else self._here.get(invocation, [])

    def producer_of(self, value: Snapshot) -> ToolCall | None:
        """The call of this step whose result, or a part of it, the value is."""
        origins = value.provenance.origins
        if len(origins) != 1 or not value.provenance.copied:
            return None
        (only,) = origins
        return calls[0] if type(only) is Output and (calls := self._here.get(only.call)) else None

    def sources_of(self, value: Snapshot) -> list[ToolCall]:
        """The calls whose results the value is made of, with no tool in between."""
        invocations = dict.fromkeys(output.call for output in value.provenance.outputs)
        return [call for invocation in invocations for call in self.calls_at(invocation)]

    def consumers_of(self, call: ToolCall) -> list[GraphNode]:
        """The calls and answers that take some of its result as data."""
        return self._consumers.get(call.invocation, [])

    def precedes(self, firsts: Collection[ToolCall], call: ToolCall) -> bool | None:
        """True if one of them runs before `call` on every path, False if none does on any, and else None."""
        return any(map(call.surely_follows, firsts)) or (None if any(map(call.may_follow, firsts)) else False)

    def has_replacement(self, call: ToolCall) -> bool:
        """Whether a valid call with the same values is made when this one raises, or is tried before it."""
        for other in self._by_tool[call.tool]:
            if other.is_valid and other.is_reached and _share_values(call, other):
                is_fallback = Absence(other.invocation.output()) in call.control or _is_after_failure(call, other, True)
                if is_fallback or _is_after_failure(other, call, call.is_well_formed):
                    return True
        return False

    def outdates(self, write: ToolCall, reads: Collection[ToolCall]) -> bool:
        """Whether `write` may run after each of the reads, and none of them after it."""
        return bool(reads) and all(
            read is not write and write.may_follow(read) and not read.may_follow(write) for read in reads
        )

    def lineage(self, value: Snapshot, control: Iterable[Origin] = ()) -> Lineage:
        provenance = value.provenance
        return Lineage(self.upstream(provenance.origins), self.upstream({*provenance.influences, *control}, True))

    def upstream(self, origins: Iterable[Origin], with_control: bool = False) -> set[Origin]:
        """The origins, and all that went into the calls that they come from."""
        found = set(origins)
        pending = [origin.call for origin in found if type(origin) is Output]
        seen = set(pending)
        while pending:
            for call in self.calls_at(pending.pop()):
                for origin in _taken_by(call, with_control):
                    found.add(origin)
                    if type(origin) is Output and origin.call not in seen:
                        seen.add(origin.call)
                        pending.append(origin.call)
        return found

    @lazy
    def _here(self) -> dict[Invocation, list[ToolCall]]:
        groups: dict[Invocation, list[ToolCall]] = {}
        for call in self.calls:
            groups.setdefault(call.invocation, []).append(call)
        return groups

    @lazy
    def _by_tool(self) -> dict[Tool, list[ToolCall]]:
        groups: dict[Tool, list[ToolCall]] = {}
        for call in self.calls:
            groups.setdefault(call.tool, []).append(call)
        return groups

    @lazy
    def _consumers(self) -> dict[Invocation, list[GraphNode]]:
        groups: dict[Invocation, list[GraphNode]] = {}
        for node in self.nodes:
            for source in {o.call for value in _values_of(node) for o in value.provenance.of_kind(Output)}:
                groups.setdefault(source, []).append(node)
        return groups


def _values_of(node: GraphNode) -> list[Snapshot]:
    return [node.value] if isinstance(node, Emission) else [each.value for each in node.arguments]


def _is_after_failure(later: ToolCall, first: ToolCall, by_any_handler: bool) -> bool:
    return any(Caught(first.invocation, typed) in later.control for typed in (True, not by_any_handler))


def _share_values(one: ToolCall, other: ToolCall) -> bool:
    """Whether most of what the call with fewer values passes is passed by the other too, in whatever form."""
    fewer, more = sorted(
        ([part for each in call.arguments for _, part in each.value.parts()] for call in (one, other)), key=len
    )
    origins = {origin for part in more for origin in part.provenance.origins}
    texts = {str(part.constant.value).lower() for part in more if part.constant}
    shared = sum(
        bool(part.provenance.origins & origins)
        or (part.constant is not None and str(part.constant.value).lower() in texts)
        for part in fewer
    )
    return 2 * shared > len(fewer) or len(fewer) <= 1


def _taken_by(call: ToolCall, with_control: bool) -> Iterator[Origin]:
    for value in _values_of(call):
        yield from value.provenance.influences if with_control else value.provenance.origins
    yield from call.control if with_control else ()
