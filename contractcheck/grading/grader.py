"""One request for all the undecided items of a candidate."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from contractcheck.grading.evidence import EvidenceTool, EvidenceTools
from contractcheck.grading.replies import ask
from contractcheck.grading.verdicts import GraderVerdict, read_verdicts, reply_schema
from contractcheck.linter.engine import Assessment
from contractcheck.models.model import Model, Request, Usage
from contractcheck.models.prompts import DATA_NOTICE, numbered, sections, tools_as_text
from contractcheck.models.relevance import MOST_TOOLS, relevant_tools
from contractcheck.output.graphs.text import render
from contractcheck.output.vertices import exported
from contractcheck.report import Finding, Item, Report, TraceStep
from contractcheck.rule import Facts

MOST_EVIDENCE_CALLS = 4
# In characters. Beyond it, the schemas of tools that are not in question would crowd a small context window.
_LONGEST_SHARED_TOOLS = 16_000

_SYSTEM = f"""\
You review a Python program that calls tools, before it runs. Static analysis has decided what it could; you get \
only the rubric items that it left open, each with the reasons why. Judge those items and nothing else.

{DATA_NOTICE}

For each item give a short reason and then a verdict: "pass" if it holds, "fail" if you can point to how the program \
breaks it, "cannot_tell" if what you are shown does not settle it. A wrong "fail" makes the author break a working \
program. The analysis's reasons and hints are leads, not conclusions. For a "fail", give the line and say what to \
write instead; otherwise give line 0 and an empty repair. If evidence tools are offered, you may call them \
{MOST_EVIDENCE_CALLS} times at most.

Reply with one JSON object and nothing else:
{{"verdicts": [{{"id": "...", "reason": "...", "verdict": "pass", "line": 0, "repair": ""}}]}}"""


def grade(assessment: Assessment, model: Model, evidence_tools: Sequence[EvidenceTool] = ()) -> tuple[Report, Usage]:
    """The report with the grader's verdicts; or unchanged but for `grader_error`, if it gave none that can be used."""
    report = assessment.report
    undecided = [item for item in report.items if item.verdict == "undecided"]
    if not undecided:
        return report, Usage()
    tools = EvidenceTools(assessment.facts, evidence_tools)
    request = replace(grading_request(assessment, undecided), tools=tools.offers)
    read = partial(read_verdicts, ids=[item.id for item in undecided])
    answer = ask(model, request, read, tools.run, MOST_EVIDENCE_CALLS)
    return _with_verdicts(report, answer.value) if answer.value else replace(
        report, grader_error=answer.error
    ), answer.usage


def grading_request(assessment: Assessment, items: list[Item]) -> Request:
    facts = assessment.facts
    context, own_tools = _tools(facts, items)
    history = [
        f"# step {number}\n{code}\n# output\n{'(not recorded)' if output is None else output}"
        for number, (code, output) in enumerate(facts.history.steps, 1)
    ]
    prompt = sections(
        **own_tools,
        task=facts.task,
        earlier_steps="\n\n".join(history),
        program=numbered(assessment.report.code),
        state=None
        if facts.analysis.is_finished
        else "This is one step of a session; work that is still to come is no fault.",
        arguments=render(exported(facts)),
        hints="\n".join(assessment.hint_lines()),
        items="["
        + ",\n".join(
            json.dumps({"id": i.id, "text": i.text, "open_because": i.reasons}, ensure_ascii=False) for i in items
        )
        + "]",
    )
    return Request(_SYSTEM, prompt, reply_schema(), context)


def _tools(facts: Facts, items: list[Item]) -> tuple[str, dict[str, str]]:
    """The context, which depends on the registry alone so that a server can cache it; and sections for the rest."""
    registry = facts.registry
    is_small = len(registry) <= MOST_TOOLS
    if is_small and len(whole := tools_as_text(registry)) <= _LONGEST_SHARED_TOOLS:
        return sections(tools=whole), {}
    # The tools that are called, and those that an item or a warning names, in full; the rest in short.
    open_text = " ".join(text for item in items for text in (item.text, *item.reasons))
    named = filter(None, map(registry.get, re.findall(r"[\w.-]*\w", open_text)))
    in_full = list(dict.fromkeys([*facts.tools_called, *named]))
    own = {"tools": tools_as_text(in_full)}
    if is_small:
        return sections(registry="\n".join(tool.full_signature for tool in registry)), own
    others = [tool.name for tool in relevant_tools(registry, facts.task or open_text) if tool not in in_full]
    left_out = len(registry) - len(in_full) - len(others)
    own["other_tools"] = ", ".join(others + [f"and {left_out} more"] * bool(left_out))
    return sections(registry=f"{len(registry)} tools, of which those in question follow."), own


def _with_verdicts(report: Report, verdicts: dict[str, GraderVerdict]) -> Report:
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


def _finding(code: str, item: Item, verdict: GraderVerdict) -> Finding:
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
