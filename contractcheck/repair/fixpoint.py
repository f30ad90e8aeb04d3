"""Tries the proposed fixes, and keeps those that a new check bears out."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from types import ModuleType
from typing import NamedTuple

from contractcheck.assessor import Assessor
from contractcheck.checker import Checker
from contractcheck.discovery import modules_in
from contractcheck.errors import InputError
from contractcheck.linter.engine import Assessment
from contractcheck.program.editing import Edits, apply_edits, extent, may_be_caught, moved
from contractcheck.repair.proposal import Proposal

# Each trial is a whole check, so a long program gets fewer of them.
MAX_TRIALS = 400
MAX_CHARACTERS_CHECKED = 1_000_000
# How many fixes deep an unsafe fix may rely on further ones to clear what it brings up.
MAX_CHAIN = 3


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
    """Mend the errors that have one evident remedy. Runs nothing and calls no model."""
    if not isinstance(code, str):
        raise InputError("fix: `code` must be text")
    assessor = Assessor(checker.options, task, in_steps=False)
    return fix_step(assessor, assessor.assess(code), unsafe=unsafe)[0]


def fix_step(assessor: Assessor, assessment: Assessment, *, unsafe: bool) -> tuple[Fixed, Assessment]:
    """`assessment` is one that `assessor` has just made. The assessment of the fixed code comes back with it."""
    draft = Draft(assessment)
    trials = Trials(assessor, draft)
    while together := trials.attempt_together(draft, draft.offered(unsafe)):
        draft = together
    # A refused fix waits until the others are through, since one of them may clear its way.
    refused: set[_Error] = set()
    is_stale = False
    while trials.left > 0:
        error = next((error for error in draft.offered(unsafe) if error not in refused), None)
        if error is None:
            if not (refused and is_stale):
                break
            refused, is_stale = set(), False
        elif mended := trials.attempt(draft, error):
            refused, is_stale = {each for old in refused for each in mended.successors(old, draft)}, True
            draft = mended
        else:
            refused.add(error)
    withheld = [
        draft.as_fix(error, proposal)
        for error, proposal in draft.proposals.items()
        if not (unsafe or proposal.safe) and trials.attempt(draft, error)
    ]
    return Fixed(draft.code, sorted(draft.applied(), key=lambda each: each.line), withheld), draft.assessment


class _Error(NamedTuple):
    offset: int
    rule: str


@dataclass
class Draft:
    assessment: Assessment
    # The fixes that led here, each with the error that it answered, as it was placed at the time.
    history: tuple[tuple[_Error, Proposal], ...] = ()

    @property
    def code(self) -> str:
        return self.assessment.facts.analysis.source.as_given

    @cached_property
    def errors(self) -> list[_Error]:
        source = self.assessment.facts.analysis.source
        findings = (finding for finding in self.assessment.report.findings if finding.severity == "error")
        return [_Error(source.offset_of(finding.line, finding.column), finding.rule) for finding in findings]

    @cached_property
    def proposals(self) -> dict[_Error, Proposal]:
        """For each error, the rewrite on which all fixes agree, however many calls reach the place."""
        facts = self.assessment.facts
        if not self.errors or facts.refusal or not facts.analysis.source.is_editable:
            return {}
        offers: defaultdict[_Error, list[Proposal]] = defaultdict(list)
        for module in _fixes():
            for proposal in module.propose(facts):
                if proposal.edits:
                    offers[_Error(extent(proposal.site)[0], proposal.rule)].append(proposal)
        agreed = {error: offers[error] for error in self.errors if len({each.edits for each in offers[error]}) == 1}
        # Under a handler, a line that raises may be part of a program that works.
        return {
            error: replace(same[0], safe=all(each.safe for each in same) and not may_be_caught(same[0].site))
            for error, same in agreed.items()
        }

    def offered(self, unsafe: bool) -> list[_Error]:
        return [error for error, proposal in self.proposals.items() if unsafe or proposal.safe]

    def edits_since(self, step: int) -> list[Edits]:
        return [proposal.edits for _, proposal in self.history[step:]]

    def successors(self, error: _Error, earlier: "Draft") -> list[_Error]:
        """What an error of an earlier draft has become, if it is still there."""
        first, last = _followed(error.offset, error.offset, self.edits_since(len(earlier.history)))
        return [each for each in self.errors if each.rule == error.rule and first <= each.offset <= last]

    def as_fix(self, error: _Error, proposal: Proposal) -> Fix:
        line = self.assessment.facts.analysis.source.line_at(error.offset)
        return Fix(error.rule, line, proposal.description, proposal.safe)

    def applied(self) -> list[Fix]:
        return [
            self.as_fix(error._replace(offset=_followed(0, error.offset, self.edits_since(step))[1]), proposal)
            for step, (error, proposal) in enumerate(self.history)
        ]


class Trials:
    def __init__(self, assessor: Assessor, first: Draft) -> None:
        self._assessor = assessor
        self.left = min(MAX_TRIALS, MAX_CHARACTERS_CHECKED // (len(first.code) + 1))

    def attempt_together(self, draft: Draft, errors: list[_Error]) -> Draft | None:
        """A short cut: one check for many fixes that lie apart. It must show them all gone and no new error at all."""
        code, history, untouched_end = draft.code, list(draft.history), len(draft.code) + 1
        # From the end backwards, so that no edit moves those still to come.
        for error in reversed(errors):
            proposal = draft.proposals[error]
            offsets = [error.offset, *(offset for edit in proposal.edits for offset in (edit.start, edit.end))]
            if max(offsets) < untouched_end:
                code, untouched_end = apply_edits(code, proposal.edits), min(offsets)
                history.append((error, proposal))
        answered = {error for error, _ in history[len(draft.history) :]}
        if len(answered) < 2 or self.left <= 0:
            return None
        self.left -= 1
        mended = Draft(self._assessor.assess(code), tuple(history))
        expected = {each for error in draft.errors if error not in answered for each in mended.successors(error, draft)}
        return mended if expected.issuperset(mended.errors) else None

    def attempt(self, draft: Draft, error: _Error, chain: int = MAX_CHAIN) -> Draft | None:
        """The draft with the error fixed, or None if the error stays or the fix brings one that cannot be fixed."""
        proposal = draft.proposals.get(error)
        if proposal is None or chain == 0 or self.left <= 0:
            return None
        self.left -= 1
        code = apply_edits(draft.code, proposal.edits)
        mended = Draft(self._assessor.assess(code), (*draft.history, (error, proposal)))
        if mended.successors(error, draft):
            return None
        while brought := self._brought_by(proposal, draft, mended):
            if (further := self.attempt(mended, brought[0], chain - 1)) is None:
                return None
            mended = further
        return mended

    def _brought_by(self, proposal: Proposal, before: Draft, after: Draft) -> list[_Error]:
        """The new errors that count against a fix. The other new ones lie downstream, where the old one hid them."""
        old = {each for error in before.errors for each in after.successors(error, before)}
        first, last = _followed(*extent(proposal.scope or proposal.site), after.edits_since(len(before.history)))
        vetoes = {rule.id: rule.vetoes_fixes for rule in self._assessor.options.rules}

        def counts(error: _Error) -> bool:
            veto = vetoes.get(error.rule)
            return veto == "all" or (not proposal.safe and (veto == "unsafe" or first <= error.offset < last))

        return [error for error in after.errors if error not in old and counts(error)]


def _followed(first: int, last: int, rewrites: list[Edits]) -> tuple[int, int]:
    for edits in rewrites:
        first, last = moved(first, edits)[0], moved(last, edits)[1]
    return first, last


@cache
def _fixes() -> tuple[ModuleType, ...]:
    return tuple(modules_in("contractcheck.repair.fixes"))
