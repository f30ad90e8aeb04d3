"""Finds what makes a rubric impossible to satisfy."""

from collections.abc import Iterable, Iterator

from contractcheck.english.words import names
from contractcheck.registry.tool import Tool
from contractcheck.rubric.checks import argument, calls, never_calls, order
from contractcheck.rubric.language import check_of
from contractcheck.rule import Rule
from contractcheck.shapes.fit import fit
from contractcheck.shapes.shape import Const, Known


def conflicts_in(rules: Iterable[Rule]) -> Iterator[str]:
    from networkx import DiGraph, simple_cycles

    checks = {rule.id: check_of(rule) for rule in rules}
    banned = {
        tool: id
        for id, check in checks.items()
        if isinstance(check, never_calls.NeverCallsCheck) and not check.calls.has_arguments
        for tool in check.calls.tools
    }
    needed: dict[Tool, str] = {}
    for id, check in checks.items():
        if not isinstance(check, calls.CallsCheck) or not check.at_least:
            continue
        if check.at_most is not None and check.at_most < check.at_least:
            yield f"`{id}` wants at least {check.at_least} calls, and at most {check.at_most}"
        elif not (tools := check.calls.tools):
            yield f"`{id}` needs a call of {check.calls}, which the registry lacks"
        elif not check.may_be_replaced and all(tool in banned for tool in tools):
            yield f"`{id}` needs a call of `{tools[0].name}`, which `{banned[tools[0]]}` forbids"
        elif len(tools) == 1:
            needed[tools[0]] = id
    precedence: DiGraph[Tool] = DiGraph()
    for id, check in checks.items():
        if isinstance(check, order.OrderCheck) and len(check.first.tools) == 1 and not check.then.has_arguments:
            first, then = check.first.tools[0], check.then.tools
            precedence.add_edges_from((first, later) for later in then)
            if first in banned and any(later in needed for later in then):
                yield f"`{id}` needs a call of `{first.name}`, which `{banned[first]}` forbids"
        elif isinstance(check, argument.ArgumentCheck) and check.choices and not check.calls.has_arguments:
            for tool, (parameter, path) in check.parameters.items():
                if (
                    tool in needed
                    and parameter.required
                    and not path
                    and all(
                        not each.matcher
                        and not isinstance(each.value, list | dict)
                        and fit(Known((Const(each.value),)), parameter.schema).fails
                        for each in check.choices
                    )
                ):
                    yield f"`{id}` wants a value that `{parameter.name}` of `{tool.name}` does not take"
    for cycle in simple_cycles(precedence, length_bound=6):
        if any(tool in needed for tool in cycle):
            yield f"{names(sorted(tool.name for tool in cycle))} must each come before the other"
            return
