"""A strict item that is left undecided fails."""

from collections.abc import Collection
from dataclasses import replace

from contractcheck.report import Report
from contractcheck.rule import Facts, Outcome, Rule


def hardened(facts: Facts, rule: Rule, outcome: Outcome) -> Outcome:
    if outcome.strength == "warning":
        return replace(outcome, strength="error")
    if outcome.strength != "undecided" or outcome.is_pending or facts.refusal:
        return outcome
    return replace(
        outcome,
        strength="error",
        site=outcome.site or facts.last_site,
        message=f"this must be shown to hold, but {outcome.message}",
        help=outcome.help or "write the program so that this is plain from its code, or ask the user",
        notes=(f"a strict item says: {rule.item}",),
    )


def reopened(report: Report, ids: Collection[str]) -> Report:
    """With these items undecided again, for a grader."""
    items = [
        replace(item, verdict="undecided", decided_by=None) if item.id in ids and item.verdict == "fail" else item
        for item in report.items
    ]
    return replace(report, items=items, findings=[each for each in report.findings if each.rule not in ids])


def closed(graded: Report, static: Report) -> Report:
    """With the reopened items that the grader did not decide failed, as they were."""
    failed = {item.id: item for item in static.items if item.verdict == "fail"}
    ids = {item.id for item in graded.items if item.verdict == "undecided" and item.id in failed}
    items = [replace(failed[item.id], reasons=item.reasons) if item.id in ids else item for item in graded.items]
    return replace(graded, items=items, findings=[*graded.findings, *(f for f in static.findings if f.rule in ids)])
