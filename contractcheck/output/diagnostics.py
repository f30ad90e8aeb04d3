"""Draws one finding: the source, the path from producer to consumer, and what to write instead."""

from collections.abc import Iterator
from itertools import groupby

from contractcheck.output.terminal import Paint, printable, width
from contractcheck.report import Finding, TraceStep

MAX_LINE = 160


def diagnostic(finding: Finding, name: str, code: str, paint: Paint) -> Iterator[str]:
    lines = code.split("\n")
    steps = sorted(enumerate(finding.trace, 1), key=lambda pair: (pair[1].line, pair[0]))
    margin = " " * len(str(max([finding.line, *(step.line for step in finding.trace)])))
    bar = paint(f"{margin} |", "frame")
    yield paint(f"{finding.severity}[{finding.rule}]", finding.severity) + paint(
        f": {printable(finding.message)}", "strong"
    )
    yield f"{margin}{paint('-->', 'frame')} {printable(name)}:{finding.line}:{finding.column}"
    yield bar
    previous = None
    for number, group in groupby(steps, key=lambda pair: pair[1].line):
        on_line = list(group)
        if previous and number > previous + 1:
            yield paint("...", "frame")
        previous, text = number, "".join(lines[number - 1 : number])
        start = _window_start(text, [step for _, step in on_line], finding)
        shown = printable(text[start : start + MAX_LINE]) + ("..." if len(text) > start + MAX_LINE else "")
        yield f"{paint(f'{number:>{len(margin)}} |', 'frame')} {'...' if start else ''}{shown}".rstrip()
        for order, step in on_line:
            is_primary = (step.line, step.column, step.end_column) == (finding.line, finding.column, finding.end_column)
            indent, length = _extent(text, start, step)
            note = f"({order}) {step.note}" if len(steps) > 1 else "" if step.note == "here" else step.note
            mark = f"{('^' if is_primary else '-') * length} {printable(note)}".rstrip()
            yield f"{bar} {' ' * indent}{paint(mark, finding.severity if is_primary else 'frame')}"
    yield bar
    for kind, text in [*(("note", note) for note in finding.notes), ("help", finding.help)]:
        yield f"{margin} {paint('=', 'frame')} {paint(kind, 'strong')}: {printable(text)}"


def _window_start(text: str, steps: list[TraceStep], finding: Finding) -> int:
    column = finding.column if steps[0].line == finding.line else steps[0].column
    return 0 if len(text) <= MAX_LINE or column < MAX_LINE - 30 else column - 40


def _extent(text: str, start: int, step: TraceStep) -> tuple[int, int]:
    """Where the underline begins and how long it is, in terminal cells."""
    first = min(max(step.column - 1, start), start + MAX_LINE)
    last = min(step.end_column - 1 if step.end_line == step.line else len(text), start + MAX_LINE)
    return width(printable(text[start:first])) + (3 if start else 0), max(width(printable(text[first:last])), 1)
