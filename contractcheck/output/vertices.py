"""The graph as people are shown it: the invocations at one place of the program are one node."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from contractcheck.dataflow.domain.provenance import Opaque, Output, ProgramLiteral
from contractcheck.dataflow.facts import Emission, ToolCall
from contractcheck.dataflow.graph import Input
from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.rule import Facts
from contractcheck.shapes.paths import dotted
from contractcheck.shapes.shape import literal_text

if TYPE_CHECKING:
    from networkx import MultiDiGraph

ANSWER = "answer"


@dataclass(eq=False)
class Vertex:
    """A place that calls a tool; or, with no tool, all the places that answer."""

    id: str
    site: Site
    tool: Tool | None
    calls: list[ToolCall] = field(default_factory=list)
    inputs: dict[str, list[Input]] = field(default_factory=dict)
    # What flows in: from which vertex and output, to which input (None for control), and how.
    edges: dict[tuple["Vertex", str, str | None, str], None] = field(default_factory=dict)

    @property
    def deciders(self) -> list[str]:
        return list(dict.fromkeys(f"{v.tool.name}(){path[1:]}" for v, path, to, _ in self.edges if v.tool and not to))


def vertices_of(facts: Facts) -> list[Vertex]:
    found: dict[object, Vertex] = {}

    def vertex(site: Site, tool: Tool | None) -> Vertex:
        number = len(found) + (None not in found)
        return found.setdefault(tool and (site, tool), Vertex(f"call{number}" if tool else ANSWER, site, tool))

    def connect(output: Output, target: Vertex, name: str | None, flow: str) -> None:
        target.edges[vertex(output.call.site, output.call.tool), "$" + dotted(output.path), name, flow] = None

    for node in facts.graph.nodes:
        target = vertex(node.site, None if isinstance(node, Emission) else node.tool)
        target.calls += [node] if isinstance(node, ToolCall) else []
        for each in facts.graph.inputs(node):
            target.inputs.setdefault(each.name, []).append(each)
        for output, _, each in facts.graph.data_edges(node):
            connect(output, target, each.name, "copied" if each.value.provenance.copied else "derived")
        for output, _ in facts.graph.control_edges(node):
            connect(output, target, None, "control")
    return list(found.values())


def sources_of(facts: Facts, inputs: list[Input]) -> list[str]:
    """Where the values come from, in words."""
    return list(dict.fromkeys(source for each in inputs for source in _sources(facts, each)))


def _sources(facts: Facts, given: Input) -> Iterator[str]:
    provenance, parameter = given.value.provenance, given.argument.parameter if given.argument else None
    sources = [str(output) for output in provenance.outputs]
    literals = {literal_text(each.value): each.value for each in provenance.of_kind(ProgramLiteral)}
    for text, literal in sorted(literals.items()):
        is_data = isinstance(literal, str | int | float) and not isinstance(literal, bool) and literal != ""
        source = facts.evidence.source_of(literal, parameter) if is_data else None
        sources.append(f"{text} from {source}" if source else text)
    sources += sorted(f"unknown ({origin.reason})" for origin in provenance.of_kind(Opaque))
    if provenance.copied or not sources:
        yield from sources or [given.value.kind]
    else:
        yield f"computed from {', '.join(sources)}"


def exported(facts: Facts) -> "MultiDiGraph[str]":
    """An edge says which output path feeds which parameter, or decides a call."""
    from networkx import MultiDiGraph

    graph: MultiDiGraph[str] = MultiDiGraph()
    vertices = vertices_of(facts)
    ids = {call: each.id for each in vertices for call in each.calls}
    for each in vertices:
        kind = (
            {"kind": "call", "tool": each.tool.name, "effect": str(each.tool.effect)} if each.tool else {"kind": ANSWER}
        )
        place = {"step": each.site.source.step, "line": each.site.span.line, "column": each.site.span.column}
        arguments = {name: sources_of(facts, inputs) for name, inputs in each.inputs.items()}
        graph.add_node(each.id, **kind, **place, arguments=arguments)
        if each.calls:
            before = (ids[edge.source] for call in each.calls for edge in facts.graph.order_edges(call))
            graph.nodes[each.id].update(_surroundings(each.calls), after=list(dict.fromkeys(before)))
    for each in vertices:
        for source, path, name, flow in each.edges:
            graph.add_edge(source.id, each.id, key=(path, name, flow), output=path, parameter=name, flow=flow)
    return graph


def _surroundings(calls: list[ToolCall]) -> dict[str, Any]:
    """The conditions and loops that all these calls share, and how often they can run in all."""
    conditions = [[(each.site, each.holds) for each in call.conditions] for call in calls]
    shared = set(conditions[0]).intersection(*conditions)
    bounds = [call.bound for call in calls]
    pers = {tuple(map(str, bound.per)) for bound in bounds}
    is_bounded = len(pers) == 1 and all(bound.times is not None for bound in bounds)
    return {
        "conditions": [
            {"test": site.text, "line": site.span.line, "holds": holds}
            for site, holds in conditions[0]
            if (site, holds) in shared
        ],
        "loops": [loop.span.line for loop in calls[0].loops if all(loop in call.loops for call in calls)],
        "bound": {"times": sum(each.times or 0 for each in bounds), "per": list(*pers)} if is_bounded else None,
    }
