"""Each finding's fix on its own, for the tools that let a person pick among them."""

from collections.abc import Iterator

from contractcheck.assessor import Assessor
from contractcheck.english.words import clipped
from contractcheck.linter.engine import Assessment
from contractcheck.output.details import Replacement, Suggestion
from contractcheck.program.editing import Edit, Edits
from contractcheck.program.source import LINE_END, Span
from contractcheck.repair.fixpoint import Draft, Trials


def suggestions(assessor: Assessor, assessment: Assessment) -> Iterator[Suggestion]:
    """As with `fix`, a new check must confirm each one. Together with what it relies on, it applies to the code."""
    draft = Draft(assessment, assessor.options.rules)
    trials = Trials(assessor, draft)
    source = draft.assessment.facts.analysis.source
    line_end = found[0] if (found := LINE_END.search(draft.code)) else "\n"
    for error, proposal in draft.proposals.items():
        if fixed := trials.attempt(draft, [error], unsafe=True):
            steps = [step for _, step in fixed.history]
            edits = _apart(proposal.edits) if len(steps) == 1 else [_as_one(source.text, fixed.assessment.report.code)]
            replacements = tuple(
                Replacement(Span(*source.place_at(start), *source.place_at(end)), text.replace("\n", line_end))
                for start, end, text in edits
            )
            description = clipped("; ".join(step.description for step in steps))
            is_safe = all(step.safe for step in steps)
            yield Suggestion(error.rule, *source.place_at(error.offset), description, is_safe, replacements)


def _apart(edits: Edits) -> list[Edit]:
    """Edits that touch become one, so that the order of applying them does not matter."""
    merged: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        last = merged.pop() if merged and merged[-1].end == edit.start else None
        merged.append(Edit(last.start, edit.end, last.text + edit.text) if last else edit)
    return merged


def _as_one(old: str, new: str) -> Edit:
    start = _in_common(old, new)
    kept = _in_common(old[start:][::-1], new[start:][::-1])
    return Edit(start, len(old) - kept, new[start : len(new) - kept])


def _in_common(left: str, right: str) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((offset for offset, (a, b) in pairs if a != b), min(len(left), len(right)))
