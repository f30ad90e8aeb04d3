"""Asks a model for a program, or for the repair of one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from contractcheck.english.words import names
from contractcheck.grading.replies import UnusableReply
from contractcheck.hosts.host import Host
from contractcheck.models.model import Request
from contractcheck.models.prompts import DATA_NOTICE, sections, tools_section
from contractcheck.program.excerpts import last_block_of
from contractcheck.registry.registry import Registry
from contractcheck.repair.results import Round
from contractcheck.rubric.language import Rubric

_IMPOSSIBLE = "IMPOSSIBLE:"
_SYSTEM = f"""\
You write a Python program that does a task by calling tools. The tools already exist as functions: call them as their \
`call` entries show, and never define, import or imitate them. Take every value from the task or from a tool's result.

{DATA_NOTICE} The task section says what the program is to do, and the requirements section what must hold of it.

If you are given a program with findings, mend every finding and change nothing else. Do not remove a call that the \
task needs, and do not hide a fault in `try`.

Reply with the whole program in one fenced code block. Only if no program at all can meet the requirements with these \
tools, reply with "{_IMPOSSIBLE}" and the reason."""

# After a message of nothing but data, a small model goes on with more data.
WRITE_NOW = "Now write the Python program for the task, in one ```python block. Call the tools; do not define them."
# It may also answer in tags like those of the message.
_IN_TAGS = re.compile(r"\s*<([\w-]+)>[ \t]*\n(.*)</\1>\s*", re.DOTALL)

_RESULTS = {
    "text": "Results arrive as text; parse structured ones with `json.loads`.",
    "pair": "Each call gives a pair: its result, and an error or nothing.",
    "mcp": "Each call gives a `CallToolResult`; the data is in its `structured_content`.",
}
_ARGUMENTS = {"keywords": "Pass arguments by keyword.", "dict": "Pass each tool one dict of its arguments."}


@dataclass(frozen=True)
class Impossible:
    reason: str


def draft_request(
    registry: Registry, host: Host, task: str, rubric: Rubric, best: Round | None, latest: Round | None
) -> Request:
    """The repair starts from the best candidate so far; a later attempt that was no better is mentioned."""
    report = best.report if best else None
    undecided = [item for item in report.items if item.verdict == "undecided"] if report else []
    setback = (
        latest.rejected or (latest is not best and f"it was no better:\n{latest.report.feedback()}") if latest else None
    )
    prompt = sections(
        task=task,
        requirements="\n".join(f"- {rule.item}" for rule in rubric.rules),
        program=report.code if report else None,
        findings=report.feedback() if report else None,
        not_yet_shown_to_hold="\n".join(f"- {item.text} ({'; '.join(item.reasons)})" for item in undecided),
        last_attempt=f"{latest.code}\nThis was not accepted, as {setback}" if latest and setback else None,
    )
    written = re.findall(r"[\w.-]*\w", f"{report.code if report else ''} {rubric.data}")
    context = tools_section(registry, task, filter(None, map(registry.get, written)))
    return Request(f"{_SYSTEM} {' '.join(_conventions(host))}", f"{prompt}\n\n{WRITE_NOW}", context=context)


def _conventions(host: Host) -> Iterator[str]:
    yield f"At the end, {host.way_to_answer}."
    if not host.has_global_tools and host.dispatchers:
        given = "parameter=..." if host.arguments == "keywords" else "{...}"
        yield f'Call every tool as `{host.dispatchers[0]}("its name", {given})`.'
    elif host.tool_modules:
        yield f"On this host, do import the tools: from {names(sorted(host.tool_modules), 'or')}."
    elif host.clients:
        yield f"The tools are the methods of {names(sorted(host.clients), 'or')}."
    if host.async_tools:
        yield "Await every tool call."
    if host.arguments in _ARGUMENTS:
        yield _ARGUMENTS[host.arguments]
    if host.results in _RESULTS:
        yield _RESULTS[host.results]
    if host.fields == "attributes":
        yield "Read a record's fields as attributes."
    if host.imports is not None:
        yield f"You may import only {names(sorted(host.imports))}." if host.imports else "Import nothing."


def read_draft(reply: str) -> str | Impossible:
    """The last Python block of a reply, or all of it if it has no fences."""
    if not reply.strip():
        raise UnusableReply("the reply is empty")
    if reply.lstrip().startswith(_IMPOSSIBLE):
        return Impossible(reply.strip().removeprefix(_IMPOSSIBLE).strip())
    reply = reply.replace("\r\n", "\n")
    last = last_block_of(tagged[2] if (tagged := _IN_TAGS.fullmatch(reply)) else reply)
    if last.is_cut_off:
        raise UnusableReply("the reply ends inside its code block")
    if not last.code.strip():
        raise UnusableReply("the reply holds no Python code")
    return last.code.strip("\n") + "\n"
