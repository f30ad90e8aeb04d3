"""Where a program says in fixed words that its work is done, and whether it has looked."""

from collections.abc import Iterator
from functools import lru_cache

from contractcheck.dataflow.domain.provenance import Output, ProgramLiteral
from contractcheck.dataflow.facts import Emission, ToolCall
from contractcheck.english.failure import claims_success, names_failure, names_success
from contractcheck.registry.tool import Tool
from contractcheck.rule.facts import Facts
from contractcheck.shapes.paths import Path, descendants
from contractcheck.shapes.shape import Const, Record


def is_claim(answer: Emission) -> bool:
    literals = answer.value.provenance.of_kind(ProgramLiteral)
    return claims_success(*(each.value for each in literals if isinstance(each.value, str)))


def regardless_of(facts: Facts, write: ToolCall) -> Iterator[Emission]:
    """The claims that rest on nothing which a later call returns, and so on no look at how the write went."""
    for answer in filter(is_claim, facts.answers):
        influences = answer.value.provenance.influences | answer.control
        if not any(isinstance(each, Output) and each.call.number > write.invocation.number for each in influences):
            yield answer


@lru_cache(maxsize=256)
def reports_of(tool: Tool) -> tuple[list[Path], list[Path]]:
    """The places of a result that hold a flag for success, and those that hold a failure."""
    flags, errors = [], []
    for path, slot in descendants(tool.output.shapes if tool.output else (), depth=1 + bool(tool.wrapped_output)):
        if names_success(path[-1]) and slot.shapes != (Const(True),):
            flags.append(path)
        elif names_failure(path[-1]):
            errors.append(path)
    # Beside an id and a state, `error_message` is a field of the thing that was made.
    records = [shape for shape in tool.payload if isinstance(shape, Record)]
    is_reply = bool(flags) or len(records) > 1 or any(str(path[-1]).lower() in ("error", "errors") for path in errors)
    return flags, errors if is_reply else []


def is_read(facts: Facts, call: ToolCall, reports: set[Path]) -> bool:
    """Whether the program may learn from the result of a write that it failed."""
    # A handler's exception has the call's provenance too, so the syntax must say that the result is dropped.
    if call.site in facts.dropped and not any(
        each.channel in ("last-expression", "variable") for each in facts.answers
    ):
        return False
    required = [shape.required for shape in call.tool.payload if isinstance(shape, Record)]
    depth = bool(call.tool.wrapped_output)
    # A field that only a success has is as good as the flag: it raises, or is found missing.
    paths = {each.path for each in facts.outputs_used if each.call is call.invocation}
    paths |= {
        (*each.path, read.key)
        for read in facts.field_reads
        for each in read.subject.provenance.outputs
        if each.call is call.invocation and len(each.path) == depth and read.access != "get"
    }
    return any(
        path in reports or len(path) <= depth or not all(path[depth] in keys for keys in required) for path in paths
    ) or any(each.call is call.invocation for each in facts.analysis.tested if isinstance(each, Output))
