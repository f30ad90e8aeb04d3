"""Draws the tool-call graph as SVG: cards in the order of the calls, and wires in lanes down their left side."""

from collections import defaultdict
from collections.abc import Iterator

from contractcheck.english.words import counted
from contractcheck.output.diagram import DEPENDS_ON, Card, Diagram, Row, Wire
from contractcheck.output.markup import Markup, tag
from contractcheck.output.page.breaks import Breaks, Port
from contractcheck.output.terminal import printable, width
from contractcheck.report import Finding

# More than these are drawn only where they are broken or wired.
MAX_CARDS, MAX_ROWS = 30, 8
# In pixels. The font is monospaced, so a text's length can be known here.
WIDTH, MIN_CARD_WIDTH = 450, 360
HEAD, ROW, PADDING, GAP, CHARACTER = 30, 20, 10, 12, 6.7
LANE, GUTTER, BEND = 11, 24, 7
# In the order of drawing: where wires overlap, the later shows.
_LEGEND = {"control": "decides", "data": "data", "warning": "suspect", "error": "broken"}

# The wires of one style from one card share a lane.
Bundle = tuple[int, str]


def drawing(diagram: Diagram, breaks: Breaks) -> Iterator[Markup]:
    if all(card.kind == "answer" for card in diagram.cards):
        yield tag("p", "No call of a known tool.", class_="aside")
        return
    cards = _cards_shown(diagram, breaks)
    tops, heights, bottom = {}, {}, 1
    for number, card in cards.items():
        tops[number], heights[Port(number)] = bottom, bottom + HEAD // 2
        heights |= {Port(number, row.name): bottom + _row_middle(index) for index, row in enumerate(card.rows)}
        bottom += _height(card) + GAP
    bundles: defaultdict[Bundle, list[Wire]] = defaultdict(list)
    for wire in diagram.wires:
        if wire.source in cards and Port(wire.target, wire.row) in heights:
            bundles[wire.source, _style(wire, breaks)].append(wire)
    lanes = _lanes(bundles, heights)
    left = GUTTER + LANE * max(lanes.values(), default=0) + 2 if lanes else 1
    across = max(WIDTH - left - 1, MIN_CARD_WIDTH)
    wires = [
        _wire(wire, style, left, left - GUTTER - LANE * lanes[source, style], heights, breaks.get(wire))
        for source, style in sorted(bundles, key=lambda bundle: list(_LEGEND).index(bundle[1]))
        for wire in bundles[source, style]
    ]
    boxes = [
        tag(
            "g",
            _card(card, number, across, breaks),
            transform=f"translate({left} {tops[number]})",
            class_=f"card {card.kind}",
        )
        for number, card in cards.items()
    ]
    size = (left + across + 1, bottom - GAP + 1)
    box = f"0 0 {size[0]} {size[1]}"
    yield tag("svg", boxes, wires, viewBox=box, width=size[0], height=size[1], class_="graph", aria_label="Tool calls")
    styles = {style for _, style in bundles}
    keys = [tag("span", meaning, class_=style) for style, meaning in _LEGEND.items() if style in styles]
    left_out = len(diagram.cards) - len(cards)
    yield tag("p", keys, f"{counted(left_out, 'more call')} not drawn" if left_out else None, class_="legend")


def _cards_shown(diagram: Diagram, breaks: Breaks) -> dict[int, Card]:
    """By their index, in the order of drawing: a finding's own card goes before the calls that it precedes."""
    broken = {part.source if isinstance(part, Wire) else part.card for part in breaks}
    wired = {Port(wire.target, wire.row) for wire in diagram.wires} | set(breaks)
    order: list[int] = []
    for number, card in enumerate(diagram.cards):
        if number < MAX_CARDS or number in broken:
            spans = [diagram.cards[each].span for each in order] if card.kind == "use" else []
            later = (at for at, span in enumerate(spans) if span and card.span and span > card.span)
            order.insert(next(later, len(order)), number)

    def trimmed(number: int, card: Card) -> Card:
        rows = [row for index, row in enumerate(card.rows) if index < MAX_ROWS or Port(number, row.name) in wired]
        rest = [Row("\u2026", f"and {len(card.rows) - len(rows)} more")] if len(rows) < len(card.rows) else []
        return card._replace(rows=(*rows, *rest))

    return {number: trimmed(number, diagram.cards[number]) for number in order}


def _style(wire: Wire, breaks: Breaks) -> str:
    return breaks[wire].severity if wire in breaks else "control" if wire.row == DEPENDS_ON else "data"


def _lanes(bundles: dict[Bundle, list[Wire]], heights: dict[Port, int]) -> dict[Bundle, int]:
    """Short bundles get the inner lanes, which keeps crossings few."""
    reach = {}
    for bundle, wires in bundles.items():
        ends = [heights[Port(bundle[0])], *(heights[Port(wire.target, wire.row)] for wire in wires)]
        reach[bundle] = (min(ends), max(ends))
    lanes: dict[Bundle, int] = {}
    for bundle, (top, bottom) in sorted(reach.items(), key=lambda pair: pair[1][1] - pair[1][0]):
        taken = {lane for other, lane in lanes.items() if reach[other][0] <= bottom and top <= reach[other][1]}
        lanes[bundle] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def _wire(wire: Wire, style: str, edge: int, lane: int, heights: dict[Port, int], finding: Finding | None) -> Markup:
    start, end = heights[Port(wire.source)], heights[Port(wire.target, wire.row)]
    bend = BEND if end > start else -BEND
    path = f"M{edge} {start}H{lane + BEND}q{-BEND} 0 {-BEND} {bend}V{end - bend}q0 {bend} {BEND} {bend}H{edge - 6}"
    tip = (
        [tag("circle", cx=edge - 8, cy=end, r=7), tag("path", d=f"M{edge - 11} {end - 3}l6 6m0-6l-6 6", class_="cross")]
        if finding
        else [tag("path", d=f"M{edge} {end}l-7-3.5v7z", class_="tip")]
    )
    outlet = tag("circle", cx=edge, cy=start, r=3)
    return tag("g", _tooltip(finding), tag("path", d=path, class_="run"), outlet, tip, class_=f"wire {style}")


def _card(card: Card, number: int, across: int, breaks: Breaks) -> Iterator[Markup]:
    fault = breaks.get(Port(number, "") if card.kind == "use" else Port(number))
    place = f"writes, {card.place}" if card.kind == "write" else card.place
    room = int((across - 2 * PADDING) / CHARACTER)
    frame = tag("rect", width=across, height=_height(card), rx=7, class_="frame")
    title = _text(card.title, room - len(place) - 6, PADDING, HEAD // 2, "title")
    aside = _text(place, room, across - PADDING, HEAD // 2, "place")
    yield tag("g", _tooltip(fault), frame, title, aside, class_=fault.severity if fault else None)
    name_room = min(max((width(printable(row.name)) for row in card.rows), default=0), room // 3)
    indent = name_room + 2 if name_room else 0
    for index, row in enumerate(card.rows):
        middle, finding = _row_middle(index), breaks.get(Port(number, row.name))
        # What a broken value is made of says little, so its code is shown.
        value = row.code if finding and row.code else row.source
        yield tag(
            "g",
            _tooltip(finding),
            tag("rect", x=1, y=middle - ROW // 2, width=across - 2, height=ROW) if finding else None,
            _text(row.name, name_room, PADDING, middle, "parameter"),
            _text(value, room - indent, round(PADDING + indent * CHARACTER), middle, "value"),
            class_=f"row {finding.severity}" if finding else "row",
        )


def _height(card: Card) -> int:
    return HEAD + (ROW * len(card.rows) + 4 if card.rows else 0)


def _row_middle(index: int) -> int:
    return HEAD - 2 + ROW * index + ROW // 2


def _tooltip(finding: Finding | None) -> Markup | None:
    return tag("title", f"{finding.severity}[{finding.rule}]: {finding.message}") if finding else None


def _text(whole: str, room: int, x: int, y: int, style: str) -> Markup:
    shown = text = printable(whole)
    if width(text) > room:
        shown = text[:room]
        while width(shown) >= room > 0:
            shown = shown[:-1]
        shown += "\u2026"
    return tag("text", shown, tag("title", text) if shown != text else None, x=x, y=y, class_=style)
