"""Recursion. The first call is followed as any other, and all the deeper ones together, to a fixpoint."""

from collections.abc import Callable

from contractcheck.dataflow.domain.callables import Closure
from contractcheck.dataflow.domain.provenance import Taint
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.values import OFF_SCHEMA, Value, untracked
from contractcheck.dataflow.engine.machine import BudgetSpent, Machine
from contractcheck.dataflow.engine.memory import Summary
from contractcheck.dataflow.python import syntax
from contractcheck.dataflow.python.escapes import escape
from contractcheck.dataflow.python.names import variable_named
from contractcheck.program import nodes as n

MAX_PASSES = 24


def summarised(
    m: Machine, closure: Closure, given: dict[str, Value], enter: Callable[[dict[str, Value]], Value]
) -> Value:
    summary = m.notes.summaries[closure] = Summary(given, m.state.is_real)
    entry, first_fact, own = m.state, len(m.recorder.facts), closure.function.own_names
    m.repetitions.append(None)
    try:
        for _ in range(MAX_PASSES):
            del m.recorder.facts[first_fact:]
            m.state, summary.has_grown, begin = entry.copy(), False, len(m.journals[0])
            m.state.forks += 1
            result = enter(summary.arguments)
            result = summary.result.join(result, widen=True) if m.state.alive else summary.result
            for cell, held in m.journals[0][begin:]:
                # Each call has variables of its own.
                if not (isinstance(cell, Variable) and cell.name in own):
                    summary.has_grown |= (entry.get(cell) is None) | entry.absorb_cell(cell, held, widen=True)
                    summary.stores[cell] = entry.get(cell)
            if not summary.recurs or not (summary.has_grown or result is not summary.result):
                break
            summary.result = result
        else:
            raise BudgetSpent("a recursion did not settle")
    finally:
        del m.notes.summaries[closure]
        m.repetitions.pop()
    if summary.recurs:
        m.notes.has_cut_recursion = True
        next(frame for frame in m.frames if frame.closure == closure).recurs = True
    return result


def recur(m: Machine, closure: Closure, given: dict[str, Value]) -> Value:
    """A call within the summarised one, which stands for it."""
    summary = m.notes.summaries[closure]
    summary.recurs = True
    # A call on a path that is ruled out adds nothing to what the function is given.
    if m.state.is_real or not summary.is_real:
        joined = {name: held.join(given[name], widen=True) for name, held in summary.arguments.items()}
        summary.has_grown |= any(joined[name] is not held for name, held in summary.arguments.items())
        summary.arguments = joined
    for cell, held in summary.stores.items():
        m.state.absorb_cell(cell, held, widen=True)
    return summary.result if summary.result.shapes else Value((OFF_SCHEMA,))


def cut_short(m: Machine, closure: Closure, values: list[Value]) -> Value:
    """Deeper calls are not followed, so forget whatever they could change."""
    reason, function = f"the recursion of `{closure.function.name}` is not followed further", closure.function
    changed = syntax.names_changed_in(function.body)
    m.notes.has_cut_recursion = True
    next((frame for frame in m.frames if frame.function is function), m.frames[-1]).recurs = True
    is_failure = any(each.provenance.has(Taint) for each in values)
    # A deeper call may meet the key or the kind that the ones so far did not.
    for part in () if is_failure else n.walk(function.body):
        m.recorder.vary(part.site)
    escape(m, [each for each in values if any(shape.python_type is object for shape in each.shapes)], reason)
    outer, m.scope = m.scope, closure.scope
    for name in sorted(changed - function.own_names):
        variable = variable_named(m, name)
        if held := m.state.get(variable):
            escape(m, [held], reason)
            m.store(variable, held.join(untracked(reason)))
    m.scope = outer
    if changed & {parameter.name for parameter in function.parameters}:
        escape(m, values, reason)
    return untracked(reason, m.provenance_of(*values))
