"""The tool-call graph as plain data for drawing: a card for each call, and wires into its rows."""

from collections.abc import Iterable
from typing import NamedTuple

from contractcheck.dataflow.domain.provenance import Taint
from contractcheck.dataflow.graph import Input
from contractcheck.output.vertices import Vertex, sources_of, vertices_of
from contractcheck.program.source import Site, Span
from contractcheck.registry.effects import Effect
from contractcheck.rule import Facts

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
    vertices, source = vertices_of(facts), facts.analysis.source
    index = {vertex: number for number, vertex in enumerate(vertices)}

    def spans(sites: Iterable[Site | None]) -> tuple[Span, ...]:
        return tuple(sorted({site.span for site in sites if site and site.source is source}))

    def row(name: str, inputs: list[Input]) -> Row:
        passed = [each.value.site for each in inputs]
        keywords = [each.argument.keyword_site for each in inputs if each.argument]
        failed = [taint.site for each in inputs for taint in each.value.provenance.of_kind(Taint)]
        said = " or ".join(sources_of(facts, inputs))
        return Row(name, said, inputs[0].value.code, spans([*passed, *keywords]), spans(failed))

    def card(vertex: Vertex) -> Card:
        rows = [row(name, inputs) for name, inputs in vertex.inputs.items()]
        rows += [Row(DEPENDS_ON, ", ".join(vertex.deciders))] if vertex.deciders else []
        tool, site = vertex.tool, vertex.site
        kind = "answer" if tool is None else "write" if tool.effect is Effect.WRITE else "call"
        place, span = (
            (f"line {site.span.line}", site.span) if site.source is source else (f"step {site.source.step}", None)
        )
        return Card(tool.name if tool else "answer", kind, place, span, tuple(rows))

    wires = (Wire(index[start], index[end], name or DEPENDS_ON) for end in vertices for start, _, name, _ in end.edges)
    return Diagram(tuple(map(card, vertices)), tuple(dict.fromkeys(wires)))
