"""A report's parts, and how they are written: as text for a terminal, or as one HTML file that needs no other."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from contractcheck.output.markup import Markup, opening, tag
from contractcheck.output.terminal import printable, width

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 82rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { margin-top: 2.2rem; font-size: 1.2rem } p { max-width: 48rem } img { max-width: 100% } div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 13px; margin: .8rem 0 }
th, td { padding: .25rem .45rem; border-bottom: 1px solid #d8dee4; text-align: right; vertical-align: top }
td { white-space: nowrap } th { vertical-align: bottom } .words { text-align: left }
td.words:last-child { white-space: normal }
"""


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # How many columns, from the left, hold words and not figures.
    words: int = 1
    # Draws the section's plot as SVG.
    plot: Callable[[], bytes] | None = None
    # Whether it also goes to the terminal.
    is_headline: bool = False


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    sections: Sequence[Section]

    def as_text(self) -> str:
        blocks = [f"{printable(self.title)}\n{printable(self.summary)}"]
        blocks += ["\n".join([each.title, *_aligned(each)]) for each in self.sections if each.is_headline and each.rows]
        return "\n\n".join(blocks)

    def as_html(self) -> str:
        head = tag(
            "head",
            opening("meta", charset="utf-8"),
            opening("meta", name="viewport", content="width=device-width, initial-scale=1"),
            tag("title", self.title),
            tag("style", Markup(_STYLE)),
        )
        sections = (_marked_up(section) for section in self.sections if section.rows)
        body = tag("body", tag("h1", self.title), tag("p", self.summary), sections)
        return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _aligned(section: Section) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in (section.header, *section.rows)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (most - width(cell)) for cell, most in zip(row, widths, strict=True)]
        cells = [cell + gaps[at] if at < section.words else gaps[at] + cell for at, cell in enumerate(row)]
        yield "  ".join(["", *cells]).rstrip()


def _marked_up(section: Section) -> Iterator[Markup]:
    def row(name: str, cells: Sequence[str]) -> Markup:
        marked = (tag(name, cell, class_="words" if at < section.words else None) for at, cell in enumerate(cells))
        return tag("tr", marked)

    yield from (tag("h2", section.title), tag("p", section.note))
    if section.plot:
        source = f"data:image/svg+xml;base64,{b64encode(section.plot()).decode()}"
        yield opening("img", alt=f"{section.title}: a plot of the table below", src=source)
    yield tag("div", tag("table", row("th", section.header), (row("td", each) for each in section.rows)))
