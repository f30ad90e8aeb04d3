"""One program: its source and findings, its tool calls, and its rubric."""

import json
from collections.abc import Iterator
from functools import lru_cache

from contractcheck.english.words import counted
from contractcheck.output.details import Detailed
from contractcheck.output.markup import Markup, tag
from contractcheck.output.page.breaks import with_breaks
from contractcheck.output.page.drawing import drawing
from contractcheck.output.page.listing import listing
from contractcheck.output.page.prose import prose
from contractcheck.output.summary import report_tally
from contractcheck.planning.plan import READS, WRITES, Plan
from contractcheck.report import Item

_DECIDERS = {"static": "analysis", "model": "model", None: "nobody"}
_WORST_FIRST = ("fail", "undecided", "pass")


def section(report: Detailed, number: int, is_open: bool) -> Markup:
    place = f"{report.path}:{report.record_line}" if report.record_line else None
    summary = tag(
        "summary",
        tag("span", report.verdict, class_=f"badge {report.verdict}"),
        tag("span", str(report.id), class_="name"),
        tag("span", place, class_="aside") if place and place != report.id else None,
        tag("span", "not checked" if report.error else report_tally(report), class_="tally"),
    )
    return tag(
        "details",
        summary,
        tag("div", _body(report), class_="body"),
        class_="program",
        id=f"program-{number}",
        data_verdict=report.verdict,
        data_rules=json.dumps(sorted({finding.rule for finding in report.findings})),
        open="" if is_open else None,
    )


def _body(report: Detailed) -> Iterator[Markup]:
    if report.task:
        yield tag("p", tag("b", "Task"), report.task, class_="task")
    if report.error:
        yield tag("p", prose(report.error), class_="notice")
        return
    if report.grader_error:
        yield tag("p", "The grader gave no usable answer: ", prose(report.grader_error), class_="notice")
    yield tag("section", tag("h3", "Source"), listing(report), class_="source")
    if report.graph:
        graph = drawing(*with_breaks(report.graph, report.findings))
        yield tag("section", tag("h3", "Tool calls"), graph, class_="calls")
    if report.plan:
        yield tag("section", tag("h3", "Plan"), _plan(report.plan), class_="plan")
    yield tag("section", tag("h3", "Rubric"), _rubric(report.items), class_="rubric")


def _plan(plan: Plan) -> Iterator[Markup]:
    """Reads are folded away."""
    yield tag("p", plan.headline, class_=None if plan.is_complete else "notice")
    for title, entries in plan.sections:
        rows = (tag("li", prose(each.title), (tag("p", prose(line)) for line in each.details)) for each in entries)
        listed = tag("ol" if title == WRITES else "ul", rows)
        yield tag("details", tag("summary", title), listed, class_="more", open=None if title == READS else "")


def _rubric(items: list[Item]) -> Iterator[Markup]:
    """What the analysis found in order is folded away: it is most of every rubric."""
    routine = [item for item in items if (item.verdict, item.decided_by) == ("pass", "static")]
    notable = sorted((item for item in items if item not in routine), key=lambda i: _WORST_FIRST.index(i.verdict))
    if notable:
        yield _table(notable)
    if routine:
        summary = f"{counted(len(routine), 'more item' if notable else 'item')} passed, decided by analysis"
        rows = (_routine(item.id, item.text, item.weight) for item in routine)
        yield tag("details", tag("summary", summary), tag("ul", rows), class_="more")


@lru_cache(maxsize=256)
def _routine(id: str, text: str, weight: float) -> Markup:
    return tag("li", _wording(id, text, weight))


def _wording(id: str, text: str, weight: float) -> list[Markup]:
    return [prose(text), tag("small", id, f", weight {weight:g}" if weight != 1 else None)]


def _table(items: list[Item]) -> Markup:
    rows = (
        tag(
            "tr",
            tag("td", tag("span", item.verdict, class_=f"badge {item.verdict}")),
            tag(
                "td",
                _wording(item.id, item.text, item.weight),
                (tag("p", prose(reason), class_="aside") for reason in item.reasons),
            ),
            tag("td", _DECIDERS[item.decided_by], class_=f"by-{_DECIDERS[item.decided_by]}"),
        )
        for item in items
    )
    return tag("table", tag("tr", (tag("th", title) for title in ("Verdict", "Item", "Decided by"))), rows)
