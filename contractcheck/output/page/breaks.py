"""Lays findings over the tool-call graph: which calls, arguments and wires do they break?"""

from typing import NamedTuple

from contractcheck.output.diagram import Card, Diagram, Row, Wire
from contractcheck.output.places import span_of
from contractcheck.program.source import Span
from contractcheck.report import Finding


class Port(NamedTuple):
    """A card's row; with no row, the call as a whole."""

    card: int
    row: str | None = None


Breaks = dict[Port | Wire, Finding]


def with_breaks(diagram: Diagram, findings: list[Finding]) -> tuple[Diagram, Breaks]:
    """A value that was never there leaves no edge in the graph, so its wire is added from the finding's trace."""
    cards, wires = list(diagram.cards), list(diagram.wires)
    breaks: Breaks = {}
    # Where two findings break one part, the error is the one shown.
    for finding in sorted(findings, key=lambda finding: finding.severity == "error"):
        own, trace = span_of(finding), [span_of(step) for step in finding.trace]
        split = trace.index(own) if own in trace else len(trace)
        ports = _ports(diagram.cards, finding, trace[split + 1 :])
        producers = [number for number, card in enumerate(diagram.cards) if card.span in trace[: split + 1]]
        if producers and not ports:
            # The value goes wrong on its way, before it reaches any call.
            row = Row("", finding.message.replace("`", ""))
            cards.append(Card(finding.rule, "use", f"line {finding.line}", own, (row,)))
            ports = [Port(len(cards) - 1, row.name)]
        for port in ports:
            breaks[port] = finding
            if port.row is not None:
                feeding = [wire for wire in wires if (wire.target, wire.row) == port]
                traced = [Wire(each, port.card, port.row) for each in producers if each != port.card]
                wires += [wire for wire in traced if wire not in feeding]
                breaks |= dict.fromkeys(traced or feeding, finding)
    return Diagram(tuple(cards), tuple(wires)), breaks


def _ports(cards: tuple[Card, ...], finding: Finding, consumers: list[Span]) -> list[Port]:
    """Where the finding is, or else where its value goes."""
    own = span_of(finding)
    rows = [(Port(number, row.name), row) for number, card in enumerate(cards) for row in card.rows]
    passed = [(port, span) for port, row in rows for span in row.spans]
    calls = [(Port(number), card.span) for number, card in enumerate(cards) if card.span and card.kind != "answer"]
    # A call may itself be an argument. Then the finding's category says in which of its two roles it is at fault.
    places = calls + passed if finding.category in ("call", "routing") else passed + calls
    found = [_innermost(places, own), *(_innermost(passed, span) for span in consumers)]
    found += [port for port, row in rows if any(_contains(span, own) for span in row.failures)]
    return [port for port in dict.fromkeys(found) if port]


def _innermost(places: list[tuple[Port, Span]], inner: Span) -> Port | None:
    around = [(port, span) for port, span in places if _contains(span, inner)]
    tightest = max(around, key=lambda each: (each[1][:2], -each[1].end_line, -each[1].end_column), default=None)
    return tightest[0] if tightest else None


def _contains(outer: Span, inner: Span) -> bool:
    return outer[:2] <= inner[:2] and inner[2:] <= outer[2:]
