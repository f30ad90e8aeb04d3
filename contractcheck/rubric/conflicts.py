"""Finds what makes a rubric impossible to satisfy."""

from collections.abc import Iterator

from contractcheck.english.words import names
from contractcheck.registry.tool import Tool
from contractcheck.rubric.checks import argument, calls, never_calls, order
from contractcheck.rubric.language import Rubric
from contractcheck.shapes.fit import fit
from contractcheck.shapes.shape import Const, Known


def conflicts_in(rubric: Rubric) -> Iterator[str]:
    from networkx import DiGraph, simple_cycles

    checks = {rule.id: getattr(rule.check, "check", None) for rule in rubric.rules}
    banned = {
        tool: id
        for id, check in checks.items()
        if isinstance(check, never_calls.NeverCallsCheck)
        for tool in check.tools
    }
    needed: dict[Tool, str] = {}
    for id, check in checks.items():
        if not isinstance(check, calls.CallsCheck) or not check.at_least:
            continue
        if check.at_most is not None and check.at_most < check.at_least:
            yield f"`{id}` wants at least {check.at_least} calls, and at most {check.at_most}"
        elif not check.may_be_replaced and all(tool in banned for tool in check.tools):
            yield f"`{id}` needs a call of `{check.tools[0].name}`, which `{banned[check.tools[0]]}` forbids"
        elif len(check.tools) == 1:
            needed[check.tools[0]] = id
    precedence: DiGraph[Tool] = DiGraph()
    for id, check in checks.items():
        if isinstance(check, order.OrderCheck) and len(check.first) == 1:
            precedence.add_edges_from((check.first[0], later) for later in check.then)
            if check.first[0] in banned and any(later in needed for later in check.then):
                yield f"`{id}` needs a call of `{check.first[0].name}`, which `{banned[check.first[0]]}` forbids"
        elif (
            isinstance(check, argument.ArgumentCheck)
            and check.tool in needed
            and check.parameter.required
            and not check.path
        ):
            scalars = [Known((Const(each),)) for each in check.choices if not isinstance(each, list | dict)]
            if (
                scalars
                and len(scalars) == len(check.choices)
                and all(fit(each, check.parameter.schema).fails for each in scalars)
            ):
                yield f"`{id}` wants a value that `{check.parameter.name}` of `{check.tool.name}` does not take"
    for cycle in simple_cycles(precedence, length_bound=6):
        if any(tool in needed for tool in cycle):
            yield f"{names(sorted(tool.name for tool in cycle))} must each come before the other"
            return
