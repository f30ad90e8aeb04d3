"""How the writes of earlier steps went, as far as their output shows."""

import re
from typing import Literal

from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.failure import ERROR_TEXT, EXCEPTION, NO_REPLY, names_failure, names_success
from contractcheck.grounding import printed
from contractcheck.grounding.history import Shown

Ending = Literal["failed", "timed out"]

# What the program's own code raises, around a call that went well.
_OWN_MISTAKE = re.compile(r"\b(?:Key|Index|Attribute|Type|Name|JSONDecode|Assertion)Error\b")


def ending_of(call: ToolCall, step: Shown) -> Ending | None:
    """None if the write went through, or may have without a sign of trouble."""
    output = step.output
    if call.loops or not output:
        return None
    is_alone = all(each.site is call.site for each in step.calls)
    if step.failure and not call.in_try:
        line, span = step.failure.line, call.site.span
        if line is not None and call.site.source.step == step.step and line < span.line:
            return "failed"
        is_here = is_alone if line is None else span.line <= line <= span.end_line
        raised = "\n".join(each for each in output.splitlines() if EXCEPTION.match(each) or "due to" in each)
        if not is_here or _OWN_MISTAKE.search(raised):
            return None
        return "timed out" if NO_REPLY.search(raised) else "failed"
    shown = step.outputs_of(call)
    if not shown or not is_alone:
        return None
    is_flag = all(each.path and names_success(each.path[-1]) for each in shown)
    if (is_flag and output.strip() == "False") or _is_refusal(output):
        return "timed out" if NO_REPLY.search(output) else "failed"
    return None


def _is_refusal(output: str) -> bool:
    reply = printed.literal_in(output)
    if not isinstance(reply, dict):
        return ERROR_TEXT.match(output) is not None
    flags = [value for key, value in reply.items() if names_success(key)]
    return not any(flags) if flags else any(value for key, value in reply.items() if names_failure(key))
