"""Tells a repair from a change that only puts the fault out of the analysis's sight."""

from contractcheck.dataflow.domain.provenance import Opaque
from contractcheck.dataflow.facts import ResultUse
from contractcheck.english.words import names
from contractcheck.linter.engine import Assessment
from contractcheck.linter.rules import load_rules
from contractcheck.registry.effects import Effect, described_effect
from contractcheck.registry.tool import Tool
from contractcheck.repair.ranking import Work, may_show_results, shows_results, work_of
from contractcheck.rule import Facts

_IDLE = {Work.NOTHING: "it shows no result and changes nothing", Work.HIDDEN: "it does no work that can be analysed"}


def evasion_in(repair: Assessment, original: Assessment | None = None, *, may_drop_reads: bool = False) -> str | None:
    """Why `repair` is no improvement on `original`, whatever its report says."""
    new = repair.facts
    if new.refusal:
        return None
    if len(new.registry) and not new.reached_calls and not new.is_incomplete:
        return "it calls no tool"
    if original is None:
        return None if repair.report.findings else _IDLE.get(work_of(new)) if len(new.registry) else None
    old = original.facts
    if deleted := _deleted(new, original, may_drop_reads):
        return f"it deletes the call of {deleted}"
    if shows_results(old) and not may_show_results(new):
        return "it no longer shows any result"
    if _caught(new) > _caught(old):
        return "it wraps the fault in `try`"
    return "it hides the fault behind code that cannot be analysed" if _obscured(new) > _obscured(old) else None


def _deleted(new: Facts, original: Assessment, may_drop_reads: bool) -> str | None:
    old = original.facts
    before, after = ({call.tool for call in facts.reached_calls} for facts in (old, new))
    lost = {tool for tool in before - after - _removable(original) if tool.effect is Effect.WRITE or not may_drop_reads}
    # Another tool may take its place. A write takes that of a read only where a finding is about the choice of tools.
    may_write = any(each.effect is Effect.WRITE for each in lost) or any(
        each.category == "routing" for each in original.report.findings
    )
    if new.unbound_names or any(may_write or tool.effect is not Effect.WRITE for tool in after - before):
        return None
    if lost:
        return names(sorted(tool.python_name for tool in lost))
    invented = [
        each.name for each in old.unbound_names if each.is_called and described_effect(each.name, "") is Effect.WRITE
    ]
    return names(invented) if invented and len(new.writes) <= len(old.writes) else None


def _removable(original: Assessment) -> set[Tool]:
    """The tools whose calls a finding may have asked to take out: any that a rubric's item or a grader points at."""
    built_in = {rule.id for rule in load_rules() if not rule.removes_calls}
    lines = {each.line for each in original.report.findings if each.rule not in built_in or each.decided_by == "model"}
    return {
        call.tool
        for call in original.facts.calls
        if lines & set(range(call.site.span.line, call.site.span.end_line + 1))
    }


def _caught(facts: Facts) -> int:
    """The places that are sure to raise, or whose call is sure to be refused, under a handler that excuses them."""
    excused = {f.site for f in facts.analysis.facts if isinstance(f, ResultUse) and f.caught_by is not None}
    return len(excused | {call.site for call in facts.calls if call not in facts.checked_calls})


def _obscured(facts: Facts) -> int:
    """The places left undecided because of the program's own code, and not for want of a schema."""
    values = [read.subject for read in facts.field_reads if read.unknown_reason]
    values += [argument.value for call in facts.calls for argument in call.arguments if argument.value.unknown_reason]
    hidden = {value.site for value in values if value.provenance.has(Opaque)}
    return len(
        hidden | {gap.site for gap in facts.gaps} | {each.site for each in facts.unbound_names if each.unknown_reason}
    )
