"""SARIF 2.1.0, for code scanning and editors."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from contractcheck import __version__
from contractcheck.english.words import counted
from contractcheck.linter.rules import load_rules
from contractcheck.output.details import Detailed
from contractcheck.output.notices import MEANINGS
from contractcheck.output.places import repository_root
from contractcheck.output.sarif_results import ROOT, Results, message
from contractcheck.output.streaming import write_array
from contractcheck.report import Report

NEEDS = ("fixes",)
# GitHub refuses a run that has more.
MOST_RESULTS = 25_000
_PROMPT_WARNINGS = 1_000
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def write(reports: Iterable[Report], out: TextIO) -> None:
    root, unfinished, total = repository_root(), 0, 0
    rules: dict[str, dict[str, Any]] = {}

    def results() -> Iterator[dict[str, Any]]:
        nonlocal unfinished, total
        for report in map(Detailed.of, reports):
            unfinished += bool(report.error or report.grader_error)
            for result in Results(report, root):
                total += 1
                if (rule := result["ruleId"]) not in rules:
                    rules[rule] = _descriptor(rule, report)
                yield {**result, "ruleIndex": list(rules).index(rule)}

    # The results come first, so that they need not be held until the rules they use are known.
    out.write(f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{"results": ')
    write_array(_most_severe(results()), out)
    rest = {
        "tool": {"driver": {"name": "contractcheck", "version": __version__, "rules": list(rules.values())}},
        "invocations": [_invocation(unfinished, total - MOST_RESULTS)],
        "originalUriBaseIds": {ROOT: {"uri": root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "utf16CodeUnits",
        "newlineSequences": ["\r\n", "\n", "\r"],
    }
    out.write(f",{json.dumps(rest, indent=2).removeprefix('{')}]}}\n")


def _most_severe(results: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """At most `MOST_RESULTS`. All but the first warnings wait to the end, to get the room that errors leave."""
    counts, waiting = Counter[str](), list[str]()
    for result in results:
        level = result["level"]
        if counts.total() < MOST_RESULTS and (level == "error" or counts[level] < _PROMPT_WARNINGS):
            counts[level] += 1
            yield result
        elif counts.total() + len(waiting) < MOST_RESULTS:
            waiting.append(json.dumps(result))
    yield from map(json.loads, waiting[: MOST_RESULTS - counts.total()])


def _invocation(unfinished: int, left_out: int) -> dict[str, Any]:
    text = f"{counted(unfinished, 'program')} could not be checked in full; the results say which and why"
    notifications = [{"level": "error", "message": message(text)}] if unfinished else []
    if left_out > 0:
        text = f"the log lacks {counted(left_out, 'result')}, since GitHub takes at most {MOST_RESULTS:,}"
        notifications.append({"level": "warning", "message": message(text)})
    return {"executionSuccessful": not unfinished, "toolExecutionNotifications": notifications}


def _descriptor(id: str, report: Report) -> dict[str, Any]:
    if rule := next((rule for rule in load_rules() if rule.id == id), None):
        documentation = {"text": rule.documentation, "markdown": rule.documentation}
        return _described(id, rule.documentation.splitlines()[0], rule.item, documentation, rule.category)
    if item := next((item for item in report.items if item.id == id), None):
        advice = {"text": f"This item of the task's rubric must hold: {item.text}"}
        return _described(id, item.text, item.text, advice, item.category)
    text = MEANINGS.get(id, id)
    return _described(id, text, text, {"text": text}, "run")


def _described(id: str, short: str, full: str, help: dict[str, str], category: str) -> dict[str, Any]:
    return {
        "id": id,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": help,
        "properties": {"tags": [category]},
    }
