"""When two calls are the same write."""

from collections.abc import Hashable

from contractcheck.dataflow.domain.provenance import Output
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.verbs import ADDING, EDITING, SWITCHING, UNDOING, WRITE_VERBS
from contractcheck.english.words import stems_of
from contractcheck.grounding.verbs import verbs_of
from contractcheck.registry.effects import Effect
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY


def identity_of(call: ToolCall) -> Hashable | None:
    """Equal for two calls that surely pass the same values; None where that cannot be told."""
    if call.open_reason or not call.is_well_formed:
        return None
    parts: list[Hashable] = []
    for argument in call.arguments:
        for path, part in argument.value.parts():
            provenance = part.provenance
            outputs = provenance.of_kind(Output)
            is_one_place = (
                len(provenance.origins) == len(outputs) == 1 and provenance.copied and not outputs[0].call.repeats
            )
            if part.constant and ANY_ELEMENT not in path:
                same: Hashable = part.constant
            elif is_one_place and not {ANY_ELEMENT, ANY_KEY} & set(outputs[0].path):
                same = outputs[0]
            elif (
                provenance.trail
                and provenance.trail[-1].site is not provenance.trail[0].site
                and argument.is_variable
                and not call.loops
            ):
                # One assignment of one variable, outside any loop.
                same = (provenance.trail[-1].site, provenance.origins, argument.spelled)
            else:
                return None
            parts.append((argument.parameter, argument.keyword if argument.parameter is None else None, path, same))
    return call.tool, frozenset(parts)


def accumulates(call: ToolCall) -> bool:
    """Whether doing it again does it twice. Setting a value again, or moving on again, is no repetition."""
    verbs, idempotent = verbs_of(call.tool), call.tool.annotations.get("idempotentHint")
    if verbs & ADDING or call.tool.is_idempotent or call.tool.contract.declared("idempotent"):
        return call.tool.is_idempotent is False
    # Servers write the hint's default, false, on any tool.
    is_declared = idempotent is False or (idempotent is None and call.tool.contract.effect is not None)
    return is_declared and not verbs & EDITING and not _switches(call)


def may_undo(call: ToolCall) -> bool:
    """Whether an earlier write may be due again after this call: it may be undone, or now act on something else."""
    if call.tool.effect is not Effect.WRITE:
        return call.tool.effect is not Effect.READ and _switches(call)
    verbs = verbs_of(call.tool)
    return bool(verbs & UNDOING) or not (verbs & ADDING or (accumulates(call) and not verbs & WRITE_VERBS))


def _switches(call: ToolCall) -> bool:
    return bool(stems_of(call.tool.name) & SWITCHING)
