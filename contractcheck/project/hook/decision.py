"""What the hook says about the Python in a tool call. It never allows: that would bypass the user's permissions."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from contractcheck.assessor import Assessor
from contractcheck.checker import Checker
from contractcheck.english.words import closest, counted, printable
from contractcheck.linter.engine import Assessment
from contractcheck.planning.plan import Unfollowed
from contractcheck.project.hook.payload import EVENT, Payload
from contractcheck.project.hook.script import Script, text_of
from contractcheck.project.hook.words import FILLED_IN
from contractcheck.project.settings.finding import SettingsFinder
from contractcheck.project.settings.settings import Settings
from contractcheck.project.siblings import find_module
from contractcheck.report import Finding
from contractcheck.rule import Facts

MOST_FINDINGS = 5


class _Opinion(NamedTuple):
    decision: Literal["deny", "ask"]
    reason: str


def decide(payload: Payload, finder: SettingsFinder, checker_for: Callable[[Settings], Checker]) -> dict[str, Any]:
    """The hook's output, which is empty for no opinion. The settings are the working folder's, wherever a file is."""
    file, scripts = finder.file_in(Path(payload.folder)), payload.scripts()
    if argument := (finder.under_flags(file, None).code_tools or {}).get(payload.tool):
        if not isinstance(code := payload.input.get(argument), str):
            reason = (
                f"The settings say that the code of `{payload.tool}` is the text in `{argument}`, which is not given."
            )
            return _output("deny", printable(reason))
        scripts = [Script(f"the code for `{payload.tool}`", code, action="step")]
    opinions: list[_Opinion] = []
    for script in scripts:
        path = Path(script.path) if script.path else None
        settings = finder.under_flags(file, path)
        if settings.registries and not (path and script.action != "run" and file.exclude.match(path)):
            opinions += _opinions(script, settings, checker_for(settings))
    for decision in ("deny", "ask"):
        if reasons := [each.reason for each in opinions if each.decision == decision]:
            return _output(decision, "\n\n".join(dict.fromkeys(reasons)))
    return {}


def _output(decision: str, reason: str) -> dict[str, Any]:
    said = {"hookEventName": EVENT, "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": said}


def _opinions(script: Script, settings: Settings, checker: Checker) -> Iterator[_Opinion]:
    name, runs = printable(script.name), script.action in ("run", "step")
    if (code := text_of(script.path or "") if script.code is None else script.code) is None:
        if settings.approve_writes:
            yield _Opinion("ask", f"contractcheck cannot read {name}, so it cannot say what that will do.")
        return
    done = _assessed(script, code, checker)
    if script.action != "step" and not _touches_tools(done.facts, code):
        return
    severities = ("error",) if settings.fail_on in (None, "error") else ("error", "warning")
    findings = [each for each in done.report.findings if each.severity in severities]
    if script.action == "edit":  # A file may be fixed one edit at a time.
        before = _assessed(script, text_of(script.path or "") or "", checker).report.findings
        findings = [
            new for new in findings if all((new.rule, new.message) != (old.rule, old.message) for old in before)
        ]
    filled = [number for number, line in enumerate(done.report.code.split("\n"), 1) if FILLED_IN in line]
    if sure := [each for each in findings if not _rests_on(each, filled)]:
        more = f"\n\nThere are {counted(len(sure) - MOST_FINDINGS, 'more finding')}." * (len(sure) > MOST_FINDINGS)
        feedback = replace(done.report, findings=sure[:MOST_FINDINGS]).feedback()
        yield _Opinion("deny", f"contractcheck refused {name}, so nothing was run or written.\n\n{feedback}{more}")
    elif runs:
        plan, doubt = done.plan, f"the shell fills in a part, shown as `{FILLED_IN}`"
        plan = replace(plan, unfollowed=(*plan.unfollowed, *(Unfollowed(line, doubt) for line in filled)))
        is_open = settings.fail_on == "undecided" and done.report.verdict == "undecided"
        if findings or is_open or (settings.approve_writes and plan.may_write):
            doubts = [
                f"- {each.text}" for each in done.report.items if each.verdict != "pass" and (findings or is_open)
            ]
            ending = "\n".join(["\n\nNot known to hold:", *map(printable, doubts)]) if doubts else ""
            yield _Opinion("ask", f"contractcheck read {name}.\n\n{plan.text()}{ending}")


def _rests_on(finding: Finding, lines: list[int]) -> bool:
    places = {finding.line, *(step.line for step in finding.trace)}
    return FILLED_IN in finding.message.lower() or not places.isdisjoint(lines)


def _assessed(script: Script, code: str, checker: Checker) -> Assessment:
    place = script.path or (script.folder and os.path.join(script.folder, "-"))
    options = replace(checker.options, find_module=partial(find_module, place) if place else None)
    has_past = script.action == "step" and options.host.keeps_state
    assessor = Assessor(options, None, in_steps=has_past, verbatim=script.action != "step")
    if has_past:
        assessor.record("from earlier_steps import *", None)
    return assessor.assess(code)


def _touches_tools(facts: Facts, code: str) -> bool:
    """Whether it calls a tool, means to, or names one and is not followed throughout."""
    names = {tool.python_name.rpartition(".")[2] for tool in facts.registry}
    if facts.calls or any(
        each.is_tool or (each.is_called and closest(each.name, names)) for each in facts.unbound_names
    ):
        return True
    host = facts.host
    names |= {each.rpartition(".")[2] for each in (*host.tool_modules, *host.clients, *host.dispatchers)}
    mentioned = set(re.findall(r"\w+", code)) - set(re.findall(r"\b(?:def|class)\s+(\w+)", code))
    return bool(facts.gaps or facts.refusal or facts.unbound_names) and not mentioned.isdisjoint(names)
