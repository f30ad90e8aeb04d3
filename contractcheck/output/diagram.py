"""The tool-call graph as plain data for drawing: a card for each call, and wires into its rows."""

from collections.abc import Iterable
from typing import NamedTuple

from contractcheck.dataflow.domain.provenance import Taint
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.program.source import Site, Span
from contractcheck.rubric.graph import ANSWER, call_graph
from contractcheck.rule import Facts
from contractcheck.shapes.paths import dotted

# The row of a card that control edges lead to.
DEPENDS_ON = "depends on"


class Row(NamedTuple):
    name: str
    # Where the value comes from, and the code that gives it.
    source: str
    code: str = ""
    # Where it is passed, and the failing operations that it is made of.
    spans: tuple[Span, ...] = ()
    failures: tuple[Span, ...] = ()


class Card(NamedTuple):
    title: str
    # "call", "write" or "answer"; or "use", for a finding's place that is neither.
    kind: str
    place: str
    # None for a call in an earlier step.
    span: Span | None
    rows: tuple[Row, ...]


class Wire(NamedTuple):
    """From a card's result to a row of a card; cards go by their index."""

    source: int
    target: int
    row: str


class Diagram(NamedTuple):
    cards: tuple[Card, ...]
    wires: tuple[Wire, ...]


def diagram_of(facts: Facts) -> Diagram:
    graph, source = call_graph(facts), facts.analysis.source
    index = {name: number for number, name in enumerate(graph)}
    values = _values(facts)
    sites = {_place(fact.site): fact.site for fact in (*facts.answers, *facts.calls)}

    def row(name: str, sources: list[str], parts: list[tuple[Snapshot, Site]]) -> Row:
        failed = [each.site for part, _ in parts for each in part.provenance.of_kind(Taint)]
        passed = [site for _, site in parts]
        spans, failures = ({site.span for site in group if site.source is source} for group in (passed, failed))
        code = parts[0][0].code if parts else ""
        return Row(name, " or ".join(sources), code, tuple(sorted(spans)), tuple(sorted(failures)))

    cards = []
    for name, node in graph.nodes(data=True):
        place = (node["step"], node["line"], node["column"])
        passed = values.get(ANSWER if name == ANSWER else place, {})
        rows = [row(each, sources, passed.get(each, [])) for each, sources in node["arguments"].items()]
        deciders = [
            f"{graph.nodes[decider]['tool']}(){edge['output'].removeprefix('$')}"
            for decider, _, edge in graph.in_edges(name, data=True)
            if edge["flow"] == "control"
        ]
        rows += [Row(DEPENDS_ON, ", ".join(dict.fromkeys(deciders)))] if deciders else []
        is_here = node["step"] == source.step
        cards.append(
            Card(
                node.get("tool", "answer"),
                "write" if node.get("effect") == "write" else node["kind"],
                f"line {node['line']}" if is_here else f"step {node['step']}",
                sites[place].span if is_here and place in sites else None,
                tuple(rows),
            )
        )
    wires = (Wire(index[a], index[b], edge["parameter"] or DEPENDS_ON) for a, b, edge in graph.edges(data=True))
    return Diagram(tuple(cards), tuple(dict.fromkeys(wires)))


def _place(site: Site) -> tuple[int, int, int]:
    return site.source.step, site.span.line, site.span.column


def _values(facts: Facts) -> dict[object, dict[str, list[tuple[Snapshot, Site]]]]:
    """For each node and each of its rows, the values that go there, with the places where they are passed."""
    values: dict[object, dict[str, list[tuple[Snapshot, Site]]]] = {}

    def add(node: object, names: Iterable[str | None], value: Snapshot, sites: list[Site | None]) -> None:
        for path, part in value.parts():
            for name in filter(None, names):
                row = values.setdefault(node, {}).setdefault(name + dotted(path), [])
                row += [(part, site) for site in (part.site, *sites) if site]

    for call in facts.calls:
        for each in call.arguments:
            names = {each.keyword, each.parameter.name} if each.parameter else {each.keyword or "*"}
            add(_place(call.site), names, each.value, [each.site, each.keyword_site])
    for answer in facts.answers:
        add(ANSWER, {"value"}, answer.value, [answer.value.site])
    return values
