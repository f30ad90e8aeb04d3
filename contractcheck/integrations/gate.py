"""The gate of one REPL, whatever framework runs it."""

import copy
import inspect
import keyword
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from operator import methodcaller
from typing import Any, TypeVar, cast

from contractcheck.checker import Checker, Session
from contractcheck.english.words import counted, printable
from contractcheck.errors import InputError
from contractcheck.integrations.guard import CallRefused, Guard
from contractcheck.integrations.limits import Call
from contractcheck.integrations.policy import (
    Decision,
    GateStopped,
    Policy,
    blocking_part,
    lets_through,
    log_decision,
    log_refused_call,
)
from contractcheck.linter.engine import Assessment
from contractcheck.planning.plan import Plan, Unfollowed
from contractcheck.report import Report

REFUSAL = "This code was not run: a check before execution refused it."
DECLINED = "This code was not run: what it would do was not approved."
MOST_FINDINGS = 5

# True lets the step run. Anything else declines it, and a text is passed to the model as the reason.
Approve = Callable[[Plan], bool | str]
Tools = TypeVar("Tools")

_NOT_PLAIN = "Send the Python code alone: no Markdown fence, tags, prose or indentation around it."


class Gate:
    """`review` each step before it runs, and `record` it once it has."""

    def __init__(
        self, checker: Checker, task: str | None = None, policy: Policy | None = None, *, approve: Approve | None = None
    ) -> None:
        require_checker(checker)
        if approve is not None and (not callable(approve) or inspect.iscoroutinefunction(approve)):
            raise InputError("a gate's `approve` must be a function that takes a plan, and not an async one")
        self._approve = approve
        if not isinstance(policy, Policy | None):
            raise InputError(f"a gate's policy must be a `Policy`, not a `{type(policy).__name__}`")
        self._policy, self._task = policy or Policy(), task
        # In a row. A gate that is made anew from a conversation is told how many there were.
        self.refusals = 0
        # All that the session has been told, so that it can be made again: for other tools, or after a fault.
        self._past: list[Callable[[Session], object]] = [methodcaller("begin", task)]
        self._steps = frozenset[str]()
        self.checker = checker
        self._guard = Guard(lambda: self._checker, self._log_refusal)

    def review(self, code: str) -> str | None:
        """None if exactly this text may run; else the feedback for the model. Raises `GateStopped` at the limit."""
        report, assessment = self._check(code)
        blocking = blocking_part(self._policy, report)
        decision: Decision = "run"
        if blocking.findings or report.verdict in ("fail", "error"):
            is_at_limit = self.refusals >= self._policy.max_refusals
            decision = "refuse" if not is_at_limit else "let-through" if lets_through(self._policy, report) else "stop"
        objection = self._objection(report, assessment) if decision in ("run", "let-through") else None
        decision = "decline" if objection else decision
        refusals = self.refusals
        self.refusals = refusals + 1 if decision == "refuse" else 0
        log_decision(self._policy, decision, refusals, self._task, report)
        if decision in ("run", "let-through"):
            self._guard.step_runs(report)
        if decision == "stop":
            raise GateStopped(f"stopped after {counted(refusals, 'refusal')} in a row:\n{blocking.feedback()}", report)
        return _feedback(blocking) if decision == "refuse" else objection

    def guard(self, tools: Tools) -> Tools:
        """Wraps a function, or a list or a mapping of them: a call that breaks the rubric raises `CallRefused`.

        What is not in the registry comes back as it is. The step must have no other way to the tools.
        """
        if isinstance(tools, Mapping):
            return cast(Tools, {name: self._guard.wrapped(name, each) for name, each in tools.items()})
        if isinstance(tools, list | tuple):
            return cast(Tools, list(map(self.guard, tools)))
        name = getattr(tools, "name", None) or getattr(tools, "__name__", None)
        if not isinstance(name, str):
            raise InputError(f"guard: a `{type(tools).__name__}` has no name; give a mapping from names to functions")
        return cast(Tools, self._guard.wrapped(name, tools))

    def guard_by_hook(self, names: Iterable[str]) -> Callable[[str, Mapping[str, Any]], AbstractContextManager[None]]:
        """For a framework with a hook around each call of these tools, which must go in `with it(name, arguments):`."""
        self._guard.names.update(names)
        return self._guard.calling

    def record(self, code: str, output: str | None = None) -> None:
        """`output` is what the step printed, with the exception if it raised; None if that is not known."""
        self._past.append(methodcaller("record", code, output))
        self._steps |= {code} - {""}

    def begin(self, task: str | None) -> None:
        """Go on to another task in the same REPL."""
        self._task, self.refusals = task, 0
        self._past.append(methodcaller("begin", task))

    def restart(self) -> None:
        """The REPL has lost its variables. The calls that it made still count."""
        self._past.append(methodcaller("restart"))

    def __copy__(self) -> "Gate":
        """A gate that goes on from here by itself, but for the guard, which the two share."""
        with suppress(Exception):  # The next review meets it again, and refuses.
            self._catch_up()
        other = object.__new__(type(self))
        vars(other).update(vars(self), _past=list(self._past), _session=copy.copy(self._session))
        return other

    def define(self, names: Iterable[str] | None) -> None:
        """The host has put these variables into the REPL; with None, variables whose names are not known."""
        if names is None:
            self._past.append(methodcaller("record", "from earlier_steps import *", ""))
        elif usable := [name for name in names if name.isidentifier() and not keyword.iskeyword(name)]:
            # To the analysis, a name between double underscores is a value that only the host knows.
            self._past.append(methodcaller("record", "\n".join(f"{name} = __given__" for name in usable), ""))

    def learn(self, tool: str, result: object) -> None:
        """Take the shape of what a tool returned into account. Learned shapes give only warnings."""
        with suppress(Exception):  # This is called within the agent's code, which a fault of ours must not break.
            self._session.learn(tool, result)

    @property
    def checker(self) -> Checker:
        """Set it to go on with other tools. What was learned about the earlier ones is forgotten."""
        return self._checker

    @checker.setter
    def checker(self, checker: Checker) -> None:
        self._checker, self._session, self._told = checker, checker.session(), 0

    def _log_refusal(self, refusal: CallRefused, call: Call) -> None:
        log_refused_call(self._policy, self._task, refusal.tool, call.arguments, refusal.item, str(refusal))

    def _objection(self, report: Report, assessment: Assessment | None) -> str | None:
        """The feedback for a step that may write and is not approved."""
        if self._approve is None:
            return None
        plan = assessment.plan if assessment else Plan(unfollowed=(Unfollowed(1, printable(str(report.error))),))
        if not plan.may_write or (answer := self._approve(plan)) is True:
            return None
        reason = f"The reason: {answer}" if isinstance(answer, str) and answer else "Do not send it again as it is."
        return f"{DECLINED} None of it took effect. {reason}"

    def _catch_up(self) -> None:
        for event in self._past[self._told :]:
            event(self._session)
            self._told += 1

    def _check(self, code: object) -> tuple[Report, Assessment | None]:
        if not isinstance(code, str):
            return Report(error="The code must be given as text.", code=repr(code)), None
        try:
            self._catch_up()
            self._session.leave_to_guard(self._guard.enforced_items(self._steps))
            assessment = self._session.assess(code)
        except Exception as error:
            self.checker = self._checker
            return Report(error=f"The check itself failed ({type(error).__name__}: {error}).", code=code), None
        report, refusal = assessment.report, assessment.facts.refusal
        if refusal and refusal.is_reply:  # An executor might take another part of a reply than a checker would.
            return Report(error=_NOT_PLAIN, code=code), None
        error_text = report.grader_error and f"The grader gave no usable answer ({report.grader_error})."
        return replace(report, code=code, error=report.error or error_text), assessment


def require_checker(checker: object) -> None:
    if not isinstance(checker, Checker):
        raise InputError(f"a gate needs a `Checker`, not a `{type(checker).__name__}`")


def _feedback(blocking: Report) -> str:
    shown = replace(blocking, findings=blocking.findings[:MOST_FINDINGS])
    hidden = len(blocking.findings) - len(shown.findings)
    more = f"There are {counted(hidden, 'more finding')}. " if hidden else ""
    return f"{REFUSAL}\n\n{shown.feedback()}\n\n{more}None of it took effect, so send the whole step again, corrected."
