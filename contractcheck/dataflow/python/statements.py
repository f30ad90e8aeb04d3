"""Expression statements, `raise`, `try` and `with`."""

from contractcheck.dataflow.domain.control import within
from contractcheck.dataflow.domain.merging import absorb, merge
from contractcheck.dataflow.domain.provenance import NO_TAINTS, Caught, Origins, Output, Provenance
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.suspension import Journal, Work
from contractcheck.dataflow.domain.values import Pending, Value
from contractcheck.dataflow.engine.machine import Machine, executes
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.python.answers import emit
from contractcheck.dataflow.python.exceptions import caught
from contractcheck.dataflow.python.failures import catches
from contractcheck.dataflow.python.members import class_in
from contractcheck.dataflow.python.names import bind_name
from contractcheck.program import nodes as n


@executes(n.Evaluate)
def _evaluate(m: Machine, node: n.Evaluate) -> None:
    value = m.evaluate(node.value)
    m.notes.discarded.add((node.value.value if isinstance(node.value, n.Await) else node.value).site)
    for shape in value.shapes:
        if isinstance(shape, Pending) or (isinstance(shape, Work) and not shape.is_generator):
            m.opened(value.narrowed([shape]), objects=True)
    if node is m.program.body[-1] or (
        "last-expression" in m.host.answer_ways and node in _last_expressions(m.program.body)
    ):
        emit(m, "last-expression", value, node.value.site)


def _last_expressions(block: n.Block) -> list[n.Statement]:
    """Some hosts take the value of whichever expression ran last, also at the end of a branch."""
    match block[-1:]:
        case (n.If(then=then, otherwise=otherwise),):
            return _last_expressions(then) + _last_expressions(otherwise)
        case (n.Try(body=body, handlers=handlers),):
            return [
                last for part in (body, *(handler.body for handler in handlers)) for last in _last_expressions(part)
            ]
    return list(block[-1:])


@executes(n.Raise)
def _raise(m: Machine, node: n.Raise) -> None:
    if node.value:
        raised = m.evaluate(node.value)
        raised = m.call(raised, [], node.site) if class_in(raised) else raised
        m.recorder.consume(m.provenance_of(raised).influences)
        m.notes.raised += [raised] if m.state.is_real else []
    m.state = m.state.ended()


@executes(n.Try)
def _try(m: Machine, node: n.Try) -> None:
    entry, first_fact, unbound_reads = m.state.copy(), len(m.recorder.facts), m.notes.unbound_reads
    journal, first_raised = Journal(), len(m.notes.raised)
    returns, earlier_returns = m.frames[-1].returns, len(m.frames[-1].returns)
    jumps = [each for loop in m.loops[-1:] for each in (loop.breaks, loop.continues)]
    earlier_jumps, caught_before = [len(states) for states in jumps], m.notes.caught.pop(node, NO_TAINTS)
    m.tries.append(node)
    m.journals.append(journal)
    m.execute(node.body)
    m.journals.pop()
    m.tries.pop()
    missed = m.notes.caught.get(node, NO_TAINTS)
    m.notes.caught[node] = caught_before | missed
    if not missed and entry.is_real:
        m.notes.completed.add(node)
    # An operation that fails for one kind of value and not for another is how the program tells them apart.
    for taint in m.notes.caught[node] if node in m.notes.completed else ():
        if taint.tests_kind and taint.use.raises:
            m.recorder.vary(taint.site)
    calls = [fact for fact in m.recorder.facts[first_fact:] if isinstance(fact, ToolCall)]
    raised = interrupted(entry, journal, calls)
    # Whether a call raises is news from that tool, and both ways on depend on it.
    news: Origins = frozenset(call.invocation.output() for call in calls) | _stored_origins(journal)
    raised.forks += 1
    raised.control |= news
    raised.guarded_by |= missed
    m.state.control |= news
    m.execute(node.otherwise)
    ends = [m.state]
    for handler in node.handlers:
        if handler.catches != ("NameError",) or m.notes.unbound_reads > unbound_reads:
            m.state = raised.copy()
            m.state.condition = within(entry.condition, handler.site, True)
            m.state.control |= {Caught(call.invocation, catches(handler, "TypeError")) for call in calls}
            if handler.target:
                bind_name(m, handler.target, caught(m, handler, first_raised, Provenance(news | missed)))
            m.execute(handler.body)
            ends.append(m.state)
            if handler.takes_group:  # The next handler may run as well.
                absorb(raised, m.state)
    m.state = merge(ends[0], ends[1:])
    # A handler that passes the exception on leaves the rest to run just as it would without the `try`.
    passes_on = all(handler.body[-1:] and _is_reraise(handler.body[-1]) for handler in node.handlers)
    if all(end.alive for end in ends) or (passes_on and ends[0].alive):
        m.state.control = entry.control
    _clean_up(m, node.cleanup, raised)
    onward = m.state
    for states, start in zip(jumps, earlier_jumps, strict=True) if node.cleanup else ():
        for at in range(start, len(states)):
            m.state = states[at]
            m.execute(node.cleanup)
            states[at] = m.state
    for at in range(earlier_returns, len(returns)) if node.cleanup else ():
        m.state, value = returns[at]
        m.execute(node.cleanup)
        returns[at] = m.state, value
    m.state = onward


def _is_reraise(statement: n.Statement) -> bool:
    return isinstance(statement, n.Raise) and statement.value is None


def interrupted(entry: State, journal: Journal, calls: list[ToolCall]) -> State:
    """The state after an exception at any point of a block: each of its stores may or may not have happened."""
    state = entry.copy()
    for cell, held in journal:
        state.absorb_cell(cell, held)
    for call in calls:
        state.maybe_called |= 1 << call.invocation.number
    return state


def _stored_origins(journal: Journal) -> Origins:
    return frozenset(o for _, held in journal if isinstance(held, Value) for o in held.provenance.of_kind(Output))


def _clean_up(m: Machine, cleanup: n.Block, raised: State) -> None:
    if m.state.alive or not cleanup:
        m.execute(cleanup)
        return
    m.state = raised
    m.execute(cleanup)
    m.state = m.state.ended()
