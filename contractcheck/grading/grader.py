"""One request for all the undecided items of a candidate."""

import json
from dataclasses import replace

from contractcheck.errors import ModelError
from contractcheck.grading.verdicts import UnusableReply, Verdict, read_verdicts, reply_schema
from contractcheck.models.model import Model, Request, Usage
from contractcheck.models.prompts import DATA_NOTICE, numbered, sections, tools_as_text
from contractcheck.report import Finding, Item, Report, TraceStep
from contractcheck.rubric.engine import Assessment

ATTEMPTS = 2

_SYSTEM = f"""\
You review a Python program that calls tools, before it runs. Static analysis has decided what it could; you get \
only the rubric items that it left open, each with the reasons why. Judge those items and nothing else.

{DATA_NOTICE}

For each item give a short reason and then a verdict: "pass" if it holds, "fail" if you can point to how the program \
breaks it, "cannot_tell" if what you are shown does not settle it. A wrong "fail" makes the author break a working \
program. The analysis's reasons and hints are leads, not conclusions. For a "fail", give the line and say what to \
write instead; otherwise give line 0 and an empty repair.

Reply with one JSON object and nothing else:
{{"verdicts": [{{"id": "...", "reason": "...", "verdict": "pass", "line": 0, "repair": ""}}]}}"""


def grade(assessment: Assessment, model: Model) -> tuple[Report, Usage]:
    """The report with the grader's verdicts; or unchanged but for `grader_error`, if it gave none that can be used."""
    report, usage = assessment.report, Usage()
    undecided = [item for item in report.items if item.verdict == "undecided"]
    if not undecided:
        return report, usage
    ids = [item.id for item in undecided]
    request, fault = Request(_SYSTEM, _prompt(assessment, undecided), reply_schema(ids)), ""
    for _ in range(ATTEMPTS):
        try:
            reply = model.complete(request)
            usage += reply.usage
            if reply.fault:
                raise UnusableReply(reply.fault)
            return _with_verdicts(report, read_verdicts(reply.text, ids)), usage
        except UnusableReply as error:
            fault = str(error)
            request = replace(request, system=f"{_SYSTEM}\n\nYour last reply could not be used: {fault}.")
        except ModelError as error:  # The client has already retried what is worth retrying.
            return replace(report, grader_error=str(error)), usage
    return replace(report, grader_error=fault), usage


def _prompt(assessment: Assessment, undecided: list[Item]) -> str:
    facts = assessment.facts
    called = dict.fromkeys([*facts.history.calls, *(call.tool for call in facts.calls)])
    others = [f"{tool.signature}: {tool.description}" for tool in facts.registry if tool not in called]
    items = [{"id": item.id, "text": item.text, "open_because": item.reasons} for item in undecided]
    history = [
        f"# step {number}\n{code}\n# output\n{'(not recorded)' if output is None else output}"
        for number, (code, output) in enumerate(facts.history.steps, 1)
    ]
    return sections(
        called_tools=tools_as_text(called),
        other_tools="\n".join(others),
        task=facts.task,
        earlier_steps="\n\n".join(history),
        program=numbered(assessment.report.code),
        hints="\n".join(assessment.hint_lines()),
        items=json.dumps(items, indent=1, ensure_ascii=False),
    )


def _with_verdicts(report: Report, verdicts: dict[str, Verdict]) -> Report:
    items, findings = [], list(report.findings)
    for item in report.items:
        verdict = verdicts.get(item.id)
        if verdict is None:
            items.append(item)
        elif verdict.verdict == "cannot_tell":
            items.append(replace(item, reasons=[*item.reasons, f"the grader cannot tell: {verdict.reason}"]))
        elif verdict.verdict == "pass":
            items.append(replace(item, verdict="pass", decided_by="model", reasons=[verdict.reason]))
        else:
            items.append(replace(item, verdict="fail", decided_by="model", reasons=[verdict.reason]))
            findings.append(_finding(report.code, item, verdict))
    return replace(report, items=items, findings=sorted(findings, key=lambda finding: (finding.line, finding.column)))


def _finding(code: str, item: Item, verdict: Verdict) -> Finding:
    lines = code.split("\n")
    line = verdict.line if 1 <= verdict.line <= len(lines) else 1
    text = lines[line - 1]
    span = (line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1)
    message, advice = (
        verdict.reason or f"this does not hold: {item.text}",
        verdict.repair or "change the program so that the item holds",
    )
    trace, notes = [TraceStep(*span, "the grader points here")], [f"a model's verdict on: {item.text}"]
    return Finding(item.id, item.category, "error", *span, message, advice, trace, notes, decided_by="model")
