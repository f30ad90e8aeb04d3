"""Positional arguments of a tool whose registry does not give the order of its parameters."""

from collections.abc import Sequence

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.engine.binding import Binding, bind
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.fit import fit


def bind_in_any_order(m: Machine, tool: Tool, arguments: Sequence[Passed]) -> Binding[Parameter]:
    """Only what is wrong in every order fails. An argument that may go to several parameters is left loose."""
    positional = [each for each in arguments if each.is_positional and not each.stars]
    named = {tool.by_keyword.get(each.keyword) for each in arguments if each.keyword}
    free = [each for each in tool.parameters if each.takes_position and each not in named]
    required = [each for each in free if each.required]
    # A signature has its required parameters first.
    options = required if len(positional) <= len(required) else free
    order: list[Parameter] = []
    misfits = []
    for passed in positional[: len(options)]:
        value = m.freeze(m.opened(passed.value, objects=True), passed.site)
        fitting = [each for each in options if not fit(value, each.schema).fails]
        misfits += [] if fitting else [passed]
        left = [each for each in (required if len(order) < len(required) else free) if each not in order]
        order.append(next((each for each in left if each in fitting), left[0]))
    binding = bind(list(dict.fromkeys([*order, *free, *tool.parameters])), arguments, tool.by_keyword)
    if len(options) > 1 and not (binding.missing or binding.surplus or binding.repeated):
        unsure = [passed for passed in positional if passed not in misfits]
        binding.bound = [(parameter, passed) for parameter, passed in binding.bound if passed not in unsure]
        binding.loose += unsure
    return binding
