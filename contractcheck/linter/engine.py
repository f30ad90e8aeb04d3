"""Runs rules over facts, and turns their outcomes into items and findings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from contractcheck.dataflow.domain.provenance import Step
from contractcheck.dataflow.graph import CallGraph
from contractcheck.english.words import clipped
from contractcheck.linter.assumptions import softened
from contractcheck.linter.coverage import coverage_of
from contractcheck.linter.strictness import hardened
from contractcheck.linter.waivers import Waivers
from contractcheck.program.source import Site, Source, Span
from contractcheck.report import Finding, Item, Report, Severity, TraceStep
from contractcheck.rule import Facts, Outcome, Rule
from contractcheck.rule.outcomes import PASSED, Strength

if TYPE_CHECKING:
    from contractcheck.planning.plan import Plan

# Stands in a note for the checked program, whose name an assessment does not know.
IMPORTER = "the importing program"
_ONLY_FOR_THIS = "other values reach this code too, and must go on as they do; for this one alone, "


class HelperFinding(NamedTuple):
    """A finding in a file that the program imports."""

    path: str
    code: str
    finding: Finding
    item: Item
    # The same, at the program's line that leads there.
    anchored: Finding


@dataclass(frozen=True)
class Assessment:
    """A checked program: the `report`, the `graph` of its tool calls, and the `facts` that the rules read."""

    report: Report
    facts: Facts = field(repr=False)
    # By rule: what only the grader sees.
    hints: dict[str, list[Outcome]] = field(repr=False)
    # By rule: the places that leave its item undecided.
    doubts: dict[str, list[Outcome]] = field(repr=False)
    waivers: Waivers = field(repr=False)
    learned_facts: Facts | None = field(default=None, repr=False)
    in_helpers: tuple[HelperFinding, ...] = field(default=(), repr=False)

    @property
    def graph(self) -> CallGraph:
        return self.facts.graph

    @property
    def plan(self) -> "Plan":
        """What the program will do, for a person to approve."""
        from contractcheck.planning.planner import plan_of

        return plan_of(self.facts)

    @property
    def open_places(self) -> list[tuple[str, Span]]:
        """Each rule that is left undecided, with each place where it is."""
        places = ((rule, _span(self.facts, each.site)) for rule, doubts in self.doubts.items() for each in doubts)
        return list(dict.fromkeys(places))

    def hint_lines(self, *rules: str) -> list[str]:
        return _located(self.facts, (hint for rule in rules or self.hints for hint in self.hints.get(rule, ())))


def run_rules(facts: Facts, rules: Iterable[Rule], waivers: Waivers, has_rubric: bool = False) -> Assessment:
    items, hints, doubts, has_waivers = [], {}, {}, bool(waivers) or waivers.allow_comments
    in_helpers: list[HelperFinding] = []
    findings: list[Finding] = []
    for rule in rules:
        try:
            if ((needs := rule.needs) and not needs(facts)) or not (outcomes := list(rule.check(facts))):
                continue
        except Exception as error:
            error.add_note(f"in the rule `{rule.id}`")
            raise
        # As most are, so it is worth a short way.
        if outcomes[-1] is PASSED and outcomes.count(PASSED) == len(outcomes):
            items.append(_passed_item(rule))
            continue
        if rule.strict:
            outcomes = [hardened(facts, rule, outcome) for outcome in outcomes]
        elif facts.assumptions or facts.history.steps:
            outcomes = softened(facts, rule, outcomes)
        if has_waivers:
            outcomes = [_unless_waived(facts, rule, outcome, waivers) for outcome in outcomes]
        strengths = {outcome.strength for outcome in outcomes}
        if "hint" in strengths:
            hints[rule.id] = [outcome for outcome in outcomes if outcome.strength == "hint"]
        if "undecided" in strengths:
            doubts[rule.id] = [outcome for outcome in outcomes if outcome.strength == "undecided" and outcome.site]
        if strengths != {"hint"}:
            items.append(_item(facts, rule, outcomes, strengths))
        if "error" in strengths or "warning" in strengths:
            findings += map(waivers.noted, _findings(facts, rule, outcomes))
            in_helpers += _in_helpers(facts, rule, outcomes, waivers)
    findings.sort(key=lambda finding: (finding.line, finding.column, finding.rule, finding.message))
    report = Report(None, findings, items, code=facts.analysis.source.text, coverage=coverage_of(facts, has_rubric))
    return Assessment(report, facts, hints, doubts, waivers, in_helpers=tuple(in_helpers))


def _passed_item(rule: Rule) -> Item:
    """A report has dozens, and a frozen class's constructor would take longer than most rules do."""
    item = object.__new__(Item)
    vars(item).update(
        id=rule.id,
        text=rule.item,
        category=rule.category,
        verdict="pass",
        decided_by="static",
        reasons=[],
        weight=rule.weight,
    )
    return item


def _unless_waived(facts: Facts, rule: Rule, outcome: Outcome, waivers: Waivers) -> Outcome:
    if facts.refusal or outcome.site is None or outcome.strength in ("pass", "hint"):
        return outcome
    is_open, source = outcome.strength == "undecided", outcome.site.source
    reason = waivers.reason_for(rule.id, _span(facts, outcome.site), is_open)
    if source.path and waivers.allow_comments and not reason:
        reason = Waivers(source, allow_comments=True).reason_for(rule.id, outcome.site.span, is_open)
    return Outcome("pass", outcome.site, reason) if reason else outcome


def _item(facts: Facts, rule: Rule, outcomes: list[Outcome], strengths: set[Strength]) -> Item:
    text, weight = rule.item, rule.weight
    if "error" in strengths:
        return Item(rule.id, text, rule.category, "fail", "static", [], weight)
    if "undecided" in strengths or "warning" in strengths:
        doubts = [outcome for outcome in outcomes if outcome.strength in ("undecided", "warning")]
        return Item(rule.id, text, rule.category, "undecided", None, _located(facts, doubts), weight)
    waived = [outcome for outcome in outcomes if outcome.message and outcome.strength == "pass"]
    return Item(rule.id, text, rule.category, "pass", "static", _located(facts, waived) if waived else [], weight)


def _located(facts: Facts, outcomes: Iterable[Outcome]) -> list[str]:
    places = {
        (_span(facts, each.site).line if each.site else 0, _in_file(each.site) + each.message) for each in outcomes
    }
    return [clipped(f"line {line}: {message}" if line else message) for line, message in sorted(places)]


def _in_file(site: Site | None) -> str:
    return f"in {site.source.path}:{site.span.line}, " if site and site.source.path else ""


def _findings(facts: Facts, rule: Rule, outcomes: list[Outcome]) -> Iterable[Finding]:
    """One for each place, however many calls or iterations reach it."""
    for span, same in by_place(facts, outcomes).items():
        first = same[0]
        trace, earlier = _trace(facts, first, facts.analysis.source)
        remedies = [each.remedy for each in same if each.remedy and each.help == first.help]
        help = _ONLY_FOR_THIS * facts.serves_others(remedies) + first.help
        severity: Severity = "error" if first.strength == "error" else "warning"
        notes = [*first.notes, *earlier]
        yield Finding(
            rule.id, rule.category, severity, *span, first.message, help, trace, notes, written_by=rule.written_by
        )


def _in_helpers(facts: Facts, rule: Rule, outcomes: list[Outcome], waivers: Waivers) -> Iterator[HelperFinding]:
    for outcome in outcomes:
        if outcome.strength in ("error", "warning") and outcome.site and (source := outcome.site.source).path:
            (anchored,) = _findings(facts, rule, [outcome])
            trace, notes = _trace(facts, outcome, source)
            placed = replace(anchored, **outcome.site.span._asdict(), trace=trace, notes=[*outcome.notes, *notes])
            item = replace(_item(facts, rule, [outcome], {outcome.strength}), reasons=[])
            yield HelperFinding(source.path, source.text, placed, item, waivers.noted(anchored))


def by_place(facts: Facts, outcomes: Sequence[Outcome]) -> dict[Span, list[Outcome]]:
    """The errors at each place, and then its warnings."""
    places: dict[Span, list[Outcome]] = {}
    for strength in ("error", "warning"):
        for outcome in outcomes:
            if outcome.strength == strength:
                places.setdefault(_span(facts, outcome.site), []).append(outcome)
    return places


def _trace(facts: Facts, outcome: Outcome, source: Source) -> tuple[list[TraceStep], list[str]]:
    """The steps within `source`, and notes for those in other files or in earlier steps of a session."""
    assert outcome.site is not None
    trace: dict[Span, TraceStep] = {}
    notes = []
    for step in (*outcome.before, Step(outcome.site, outcome.label or "here"), *outcome.after):
        span = step.site.span
        if (other := step.site.source) is not source:
            where = other.path or (IMPORTER if source.path else f"step {other.step}")
            notes.append(f"{where}, line {span.line}: {step.note}")
        else:
            note = (
                f"{trace[span].note}, then {step.note}"
                if span in trace and trace[span].note != step.note
                else step.note
            )
            trace[span] = TraceStep(*span, note)
    if outcome.site.source is not source:
        span = _span(facts, outcome.site)
        trace[span] = TraceStep(*span, "reached from here")
    return list(trace.values()), notes


def _span(facts: Facts, site: Site | None) -> Span:
    if site is not None and site.source is not facts.analysis.source:
        site = facts.analysis.anchors.get(site)
    return site.span if site else Span(1, 1, 1, 2)
