"""Asks a model for a program, or for the repair of one."""

import re
from collections.abc import Iterator

from contractcheck.hosts.host import Host
from contractcheck.models.model import Request
from contractcheck.models.prompts import DATA_NOTICE, sections, tools_as_text
from contractcheck.registry.registry import Registry
from contractcheck.report import Item, Report
from contractcheck.words import names

_SYSTEM = f"""\
You write a Python program that does a task by calling tools. The tools already exist as functions: call them as their \
`call` entries show, and never define, import or imitate them. Take every value from the task or from a tool's result.

{DATA_NOTICE} The task section says what the program is to do, and the requirements section what must hold of it.

If you are given a program with findings, mend every finding and change nothing else. Do not remove a call that the \
task needs, and do not hide a fault in `try`.

Reply with the whole program in one fenced code block."""

_FENCED = re.compile(r"^ {0,3}(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)^ {0,3}\1[ \t]*$", re.DOTALL | re.MULTILINE)
_ANSWERS = {
    "print": "Print the answer last.",
    "any": "Print the answer last.",
    "final_answer": "Give the answer with `final_answer(...)`.",
    "last-expression": "End with the answer as a bare expression.",
    "return": "End with a top-level `return` of the answer.",
}
_ARGUMENTS = {"keywords": "Pass arguments by keyword.", "dict": "Pass each tool one dict of its arguments."}


def draft_request(
    registry: Registry, host: Host, task: str, requirements: list[Item], report: Report | None
) -> Request:
    undecided = [item for item in report.items if item.verdict == "undecided"] if report else []
    prompt = sections(
        tools=tools_as_text(registry),
        task=task,
        requirements="\n".join(f"- {item.text}" for item in requirements),
        program=report.code if report else None,
        findings=report.feedback() if report else None,
        not_yet_shown_to_hold="\n".join(f"- {item.text} ({'; '.join(item.reasons)})" for item in undecided),
    )
    return Request(f"{_SYSTEM} {' '.join(_conventions(host))}", prompt)


def _conventions(host: Host) -> Iterator[str]:
    yield _ANSWERS[host.answer]
    if host.dispatcher:
        yield f'Call every tool as `{host.dispatcher}("its name", {{...}})`.'
    if host.async_tools:
        yield "Await every tool call."
    if host.arguments in _ARGUMENTS:
        yield _ARGUMENTS[host.arguments]
    if host.results == "text":
        yield "Results arrive as text; parse structured ones with `json.loads`."
    if host.imports is not None:
        yield f"You may import only {names(sorted(host.imports))}." if host.imports else "Import nothing."


def program_in(reply: str) -> str:
    """The last Python block of a reply, or all of it if it has no fences."""
    blocks: list[tuple[str, str, str]] = _FENCED.findall(reply.replace("\r\n", "\n"))
    labelled = [code for _, language, code in blocks if language.lower() in ("python", "py", "python3")]
    return (labelled or [code for _, _, code in blocks] or [reply])[-1].strip("\n") + "\n"
