"""Tries the remedies that findings come with, and keeps those that a new check confirms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from contractcheck.assessor import Assessor
from contractcheck.checker import Checker
from contractcheck.dataflow.domain.provenance import Output
from contractcheck.english.words import clipped
from contractcheck.errors import InputError
from contractcheck.linter.engine import Assessment, by_place
from contractcheck.program.editing import Edits, apply_edits, moved
from contractcheck.program.usage import may_be_caught
from contractcheck.report import Finding
from contractcheck.rule import Outcome, Rule

# Each trial is a whole check, so a long program gets fewer of them.
MAX_TRIALS = 400
MAX_CHARACTERS_CHECKED = 1_000_000
# How often in a row further fixes may clear the errors that a fix uncovers.
MAX_CHAIN = 32


@dataclass(frozen=True)
class Fix:
    rule: str
    # In `Fixed.code`.
    line: int
    description: str
    safe: bool


@dataclass(frozen=True)
class Fixed:
    code: str
    applied: list[Fix]
    # The unsafe fixes that were not asked for.
    withheld: list[Fix]


def fix(checker: Checker, code: str, task: str | None = None, *, unsafe: bool = False) -> Fixed:
    """Fix the findings whose help spells out the one replacement. Runs nothing and calls no model."""
    if not isinstance(code, str):
        raise InputError("fix: `code` must be text")
    assessor = Assessor(checker.options, task, in_steps=False)
    return fix_step(assessor, assessor.assess(code), unsafe=unsafe)[0]


def fix_step(assessor: Assessor, assessment: Assessment, *, unsafe: bool) -> tuple[Fixed, Assessment]:
    """`assessment` is one that `assessor` has just made. The assessment of the fixed code comes back with it."""
    draft = Draft(assessment, assessor.options.rules)
    trials = Trials(assessor, draft)
    while len(offered := draft.offered(unsafe)) > 1 and (together := trials.attempt(draft, offered, unsafe)):
        draft = together
    # A refused fix waits until the others are through, since one of them may clear its way.
    refused: set[_Fault] = set()
    is_stale = False
    while trials.left > 0:
        fault = next((fault for fault in draft.offered(unsafe) if fault not in refused), None)
        if fault is None:
            if not (refused and is_stale):
                break
            refused, is_stale = set(), False
        elif fixed := trials.attempt(draft, [fault], unsafe):
            refused, is_stale = {each for old in refused for each in fixed.successors(old, draft)}, True
            draft = fixed
        else:
            refused.add(fault)
    withheld = [
        draft.as_fix(fault, replace(proposal, safe=False))
        for fault, proposal in draft.proposals.items()
        if not unsafe and trials.attempt(draft, [fault], unsafe=True)
    ]
    return Fixed(draft.code, sorted(draft.applied(), key=lambda each: each.line), withheld), draft.assessment


class _Fault(NamedTuple):
    offset: int
    rule: str


@dataclass(frozen=True)
class Proposal:
    edits: Edits
    description: str
    safe: bool
    # True for a safe fix that rests on no value, such as an import: it only makes the code mean what it says.
    is_literal: bool
    uncovers: bool
    gives_answer: bool


@dataclass
class Draft:
    assessment: Assessment
    rules: Sequence[Rule]
    # The fixes that led here, each with the fault that it answered, as it was placed at the time.
    history: tuple[tuple[_Fault, Proposal], ...] = ()

    @property
    def code(self) -> str:
        return self.assessment.facts.analysis.source.as_given

    @cached_property
    def faults(self) -> dict[_Fault, Finding]:
        source, findings = self.assessment.facts.analysis.source, self.assessment.report.findings
        return {_Fault(source.offset_of(each.line, each.column), each.rule): each for each in findings}

    @cached_property
    def proposals(self) -> dict[_Fault, Proposal]:
        facts, reported = self.assessment.facts, {fault.rule for fault in self.faults}
        source = facts.analysis.source
        if not reported or not (facts.refusal or source.is_editable):
            return {}
        outcomes = {
            _Fault(source.offset_of(span.line, span.column), rule.id): same
            for rule in self.rules
            if rule.id in reported
            for span, same in by_place(facts, list(rule.check(facts))).items()
        }
        return {fault: found for fault in self.faults if (found := self._agreed(outcomes.get(fault, [])))}

    def _agreed(self, outcomes: list[Outcome]) -> Proposal | None:
        """The rewrite that every value which reaches the place needs."""
        facts, remedies = self.assessment.facts, [each.remedy for each in outcomes if each.remedy]
        site = outcomes[0].site if outcomes else None
        if site is None or site.source is not facts.analysis.source or len(remedies) < len(outcomes):
            return None
        edits, *others = {remedy.edits() for remedy in remedies}
        if others or not edits or facts.serves_others(remedies, strictly=True):
            return None
        # Under a handler, a line that raises may be part of a program that works.
        is_safe = outcomes[0].strength == "error" and all(each.safe for each in remedies) and not may_be_caught(site)
        first = remedies[0]
        return Proposal(
            edits, clipped(first.help), is_safe, first.safe and not first.made_for, first.uncovers, first.gives_answer
        )

    @property
    def answers_with_data(self) -> bool:
        return any(answer.value.provenance.has(Output) for answer in self.assessment.facts.analysis.answers)

    def offered(self, unsafe: bool) -> list[_Fault]:
        return [fault for fault, proposal in self.proposals.items() if unsafe or proposal.safe]

    def edits_since(self, step: int) -> list[Edits]:
        return [proposal.edits for _, proposal in self.history[step:]]

    def successors(self, fault: _Fault, earlier: "Draft") -> list[_Fault]:
        """What a fault of an earlier draft has become, if it is still there."""
        first, last = _followed(fault.offset, fault.offset, self.edits_since(len(earlier.history)))
        return [each for each in self.faults if each.rule == fault.rule and first <= each.offset <= last]

    def new_errors(self, known: list[_Fault], earlier: "Draft") -> dict[_Fault, Finding]:
        old = {each for fault in known for each in self.successors(fault, earlier)}
        return {fault: each for fault, each in self.faults.items() if each.severity == "error" and fault not in old}

    def as_fix(self, fault: _Fault, proposal: Proposal) -> Fix:
        line = self.assessment.facts.analysis.source.line_at(fault.offset)
        return Fix(fault.rule, line, proposal.description, proposal.safe)

    def applied(self) -> list[Fix]:
        return [
            self.as_fix(fault._replace(offset=_followed(0, fault.offset, self.edits_since(step))[1]), proposal)
            for step, (fault, proposal) in enumerate(self.history)
        ]


class Trials:
    def __init__(self, assessor: Assessor, first: Draft) -> None:
        self._assessor = assessor
        self.left = min(MAX_TRIALS, MAX_CHARACTERS_CHECKED // (len(first.code) + 1))

    def attempt(self, draft: Draft, faults: list[_Fault], unsafe: bool) -> Draft | None:
        """The draft with the faults fixed, and every error that they hid; None if one stays or a new one is left."""
        first = fixed = self._applied(draft, faults)
        if first is None:
            return None
        answered = dict(first.history[len(draft.history) :])
        waiting = [fault for fault in draft.faults if fault not in answered and draft.faults[fault].severity == "error"]
        for _ in range(MAX_CHAIN):
            if fixed is None:
                break
            if not (new := fixed.new_errors(waiting, draft)):
                return fixed
            fixable = [fault for fault in fixed.offered(unsafe) if fault in new]
            fixed = self._applied(fixed, fixable) if fixable else None
        return self._uncovering(draft, first, waiting) if unsafe else None

    def _applied(self, draft: Draft, faults: list[_Fault]) -> Draft | None:
        """One check for as many of the fixes as lie apart."""
        if self.left <= 0:
            return None
        self.left -= 1
        code, steps, untouched_end = draft.code, [], len(draft.code) + 1
        # From the end backwards, so that no edit moves those still to come.
        for fault in reversed(faults):
            proposal = draft.proposals[fault]
            offsets = [fault.offset, *(offset for edit in proposal.edits for offset in (edit.start, edit.end))]
            if max(offsets) < untouched_end:
                code, untouched_end = apply_edits(code, proposal.edits), min(offsets)
                steps.append((fault, proposal))
        fixed = Draft(self._assessor.assess(code), draft.rules, (*draft.history, *steps))
        if any(proposal.gives_answer for _, proposal in steps) and not fixed.answers_with_data:
            return None
        # Where code is removed, the next finding may move up to its place.
        for fault in (fault for fault, proposal in steps if not proposal.uncovers):
            was, left = draft.faults[fault], [fixed.faults[each] for each in fixed.successors(fault, draft)]
            # Another error at the same place is one that was hidden.
            if any(each.message == was.message or each.severity == "warning" for each in left):
                return None
        return fixed

    def _uncovering(self, draft: Draft, fixed: Draft, waiting: list[_Fault]) -> Draft | None:
        """A literal fix is right whatever comes to light behind it; but unsafe, as the program now gets that far."""
        steps = fixed.history[len(draft.history) :]
        if all(proposal.uncovers for _, proposal in steps):
            return None if fixed.assessment.facts.refusal else fixed
        new = {each.category for each in fixed.new_errors(waiting, draft).values()}
        if len(steps) > 1 or not steps[0][1].is_literal or not new <= {"call", "shape"}:
            return None
        return replace(fixed, history=(*draft.history, (steps[0][0], replace(steps[0][1], safe=False))))


def _followed(first: int, last: int, rewrites: list[Edits]) -> tuple[int, int]:
    for edits in rewrites:
        first, last = moved(first, edits)[0], moved(last, edits)[1]
    return first, last
