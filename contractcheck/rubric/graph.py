"""The graph of tool calls: an edge says which output path feeds which parameter."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from contractcheck.dataflow.domain.provenance import Opaque, Origins, Output, ProgramLiteral
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.program.source import Site
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rule import Facts
from contractcheck.shapes.paths import dotted
from contractcheck.shapes.shape import literal_text

if TYPE_CHECKING:
    from networkx import MultiDiGraph

ANSWER = "answer"


def call_graph(facts: Facts) -> "MultiDiGraph[str]":
    """A node for each place that calls a tool, and one for the answer."""
    from networkx import MultiDiGraph

    graph: MultiDiGraph[str] = MultiDiGraph()
    nodes: dict[tuple[Site, Tool], str] = {}

    def node_of(site: Site, tool: Tool) -> str:
        if (site, tool) not in nodes:
            node = nodes[site, tool] = f"call{len(nodes) + 1}"
            place = {"step": site.source.step, "line": site.span.line, "column": site.span.column}
            graph.add_node(node, kind="call", tool=tool.name, effect=str(tool.effect), **place, arguments={})
        return nodes[site, tool]

    def connect(origins: Origins, target: str, **attributes: Any) -> None:
        outputs = sorted((o for o in origins if isinstance(o, Output)), key=lambda o: (o.call.number, dotted(o.path)))
        for output in outputs:
            edge = {"output": "$" + dotted(output.path), **attributes}
            graph.add_edge(node_of(output.call.site, output.call.tool), target, key=tuple(edge.values()), **edge)

    def feed(value: Snapshot, target: str, name: str, parameter: Parameter | None) -> None:
        for path, part in value.parts():
            place, provenance = name + dotted(path), part.provenance
            connect(provenance.origins, target, parameter=place, flow="copied" if provenance.copied else "derived")
            sources = graph.nodes[target]["arguments"].setdefault(place, [])
            sources += [source for source in _sources(facts, part, parameter) if source not in sources]

    for call in facts.calls:
        target = node_of(call.site, call.tool)
        for argument in call.arguments:
            is_named = argument.parameter and (argument.parameter.takes_keyword or not argument.keyword)
            feed(
                argument.value,
                target,
                argument.parameter.name if argument.parameter and is_named else argument.keyword or "*",
                argument.parameter,
            )
        fed = {origin for argument in call.arguments for origin in argument.value.provenance.origins}
        chosen_by = {origin for argument in call.arguments for origin in argument.value.provenance.control}
        connect(_beyond(call.control | chosen_by, fed), target, parameter=None, flow="control")
    for answer in facts.answers:
        if ANSWER not in graph:
            span = answer.site.span
            graph.add_node(
                ANSWER, kind="answer", step=answer.site.source.step, line=span.line, column=span.column, arguments={}
            )
        feed(answer.value, ANSWER, "value", None)
        provenance = answer.value.provenance
        connect(
            _beyond(answer.control | provenance.control, set(provenance.origins)),
            ANSWER,
            parameter=None,
            flow="control",
        )
    return graph


def _beyond(control: Origins, data: set[Any]) -> Origins:
    """Control that the data edges do not imply: taking `rows[].id` needs no edge from `rows`."""
    paths = [(o.call, o.path) for o in data | control if isinstance(o, Output)]
    return frozenset(
        origin
        for origin in control - data
        if isinstance(origin, Output)
        and not any(
            call is origin.call and path != origin.path and path[: len(origin.path)] == origin.path
            for call, path in paths
        )
    )


def _sources(facts: Facts, value: Snapshot, parameter: Parameter | None) -> Iterator[str]:
    provenance = value.provenance
    sources = [str(output) for output in provenance.outputs]
    literals = {literal_text(each.value): each.value for each in provenance.of_kind(ProgramLiteral)}
    for text, literal in sorted(literals.items()):
        is_data = isinstance(literal, str | int | float) and not isinstance(literal, bool) and literal != ""
        source = facts.evidence.source_of(literal, parameter) if is_data else None
        sources.append(f"{text} from {source}" if source else text)
    sources += sorted(f"unknown ({origin.reason})" for origin in provenance.of_kind(Opaque))
    if provenance.copied or not sources:
        yield from sources or [value.kind]
    else:
        yield f"computed from {', '.join(sources)}"
