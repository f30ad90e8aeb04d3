"""A program's source, with each finding marked and explained below its line."""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from contractcheck.english.words import counted, shortened
from contractcheck.output.details import Detailed, Suggestion
from contractcheck.output.markup import Markup, markup, tag
from contractcheck.output.page.prose import prose
from contractcheck.output.places import span_of
from contractcheck.program.source import Source, Span
from contractcheck.report import Finding

# Past these, only the surroundings of findings are shown.
MAX_LINES, CONTEXT_LINES = 300, 8
MAX_COLUMNS = 1000

# Only for colour, and the text may not be Python at all, so it goes a line at a time and never fails.
_TOKENS = re.compile(
    r"""(?P<comment>#.*)|(?P<string>"(?:[^"\\]|\\.)*"|(?<!\w\w)'(?:[^'\\]|\\.)*')|(?P<number>\b\d[\d_.]*)"""
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)|(?P<name>\w+)"
)


def listing(report: Detailed) -> Markup:
    source = Source(report.code.removesuffix("\n"))
    below: defaultdict[int, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        below[min(finding.line, len(source.lines))].append(finding)
    tools = {card.title for card in report.graph.cards if card.kind != "answer"} if report.graph else set()

    def rows() -> Iterator[Markup]:
        shown = _lines_shown(report.findings, len(source.lines))
        for is_shown, run in groupby(range(1, len(source.lines) + 1), key=shown.__contains__):
            numbers = list(run)
            if not is_shown:
                yield tag("div", f"{counted(len(numbers), 'line')} not shown", class_="gap")
                continue
            for number in numbers:
                code = _line(source.lines[number - 1], number, report.findings, tools)
                yield tag("div", tag("code", code), class_="line", data_line=number)
                yield from (_explained(finding, source, report.fix_for(finding)) for finding in below[number])

    return tag("div", rows(), class_="listing")


def _lines_shown(findings: list[Finding], count: int) -> set[int]:
    if count <= MAX_LINES or not findings:
        return set(range(1, MAX_LINES + 1))
    marked = {line for finding in findings for line in (finding.line, *(step.line for step in finding.trace))}
    return {min(line, count) + offset for line in marked for offset in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}


def _line(whole: str, number: int, findings: list[Finding], tools: set[str]) -> Iterator[Markup]:
    here = [finding for finding in findings if finding.line == number]
    start = max(here[0].column - MAX_COLUMNS // 2, 0) if here and len(whole) > MAX_COLUMNS else 0
    text = whole[start : start + MAX_COLUMNS]
    colours: list[str | None] = [None] * len(text)
    for token in _TOKENS.finditer(text):
        colour = token.lastgroup if token.lastgroup != "name" else "tool" if token[0] in tools else None
        colours[token.start() : token.end()] = [colour] * len(token[0])
    marks: list[str | None] = [None] * len(text)
    # An error's mark goes over a warning's. Of a finding that spans lines, the first is marked.
    for finding in sorted(here, key=lambda finding: finding.severity == "error"):
        end = finding.end_column - 1 if finding.end_line == number else len(whole)
        for column in range(max(finding.column - 1 - start, 0), min(end - start, len(text))):
            marks[column] = finding.severity
    yield markup("\u2026" if start else "")
    for severity, columns in groupby(range(len(text)), key=marks.__getitem__):
        runs = ((colour, "".join(text[c] for c in run)) for colour, run in groupby(columns, key=colours.__getitem__))
        coloured = markup(tag("span", run, class_=colour) if colour else run for colour, run in runs)
        yield tag("mark", coloured, class_=severity) if severity else coloured
    yield markup("\u2026" if len(whole) > start + MAX_COLUMNS else "")


def _explained(finding: Finding, source: Source, fix: Suggestion | None) -> Markup:
    steps = [
        tag("li", tag("i", f"line {step.line}"), _excerpt(source, span_of(step)), " ", prose(step.note))
        for step in finding.trace
    ]
    remarks = [*(("note", note) for note in finding.notes), ("help", finding.help)]
    remarks += [("fix", f"{fix.description} ({'safe' if fix.safe else 'unsafe'})")] if fix else []
    return tag(
        "div",
        tag(
            "p",
            tag("b", finding.severity),
            tag("span", finding.rule),
            tag("span", "a model's verdict", class_="by-model") if finding.decided_by == "model" else None,
            class_="kind",
        ),
        tag("p", prose(finding.message), class_="message"),
        tag("ol", steps) if len(steps) > 1 else None,
        tag("dl", ((tag("dt", kind), tag("dd", prose(text))) for kind, text in remarks)),
        class_=f"finding {finding.severity}",
    )


def _excerpt(source: Source, span: Span) -> Markup:
    return tag("code", shortened(source.text_of(span), 44))
