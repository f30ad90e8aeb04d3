"""`if` statements and conditional expressions."""

from contractcheck.dataflow.domain.merging import merge
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import NOTHING, Value
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.python import syntax
from contractcheck.dataflow.python.conditions import split
from contractcheck.program import nodes as n


@executes(n.If)
def _if(m: Machine, node: n.If) -> None:
    outer, ruled_out_by = m.state.control, m.state.ruled_out_by
    test = split(m, node.test)
    tested = test.when_true.control | test.when_false.control
    sides = [(test.when_true, node.then), (test.when_false, node.otherwise)]
    guesses = [state.ruled_out_by - ruled_out_by for state, _ in sides]
    ends, stops = zip(*(_run_side(m, state, block) for state, block in sides), strict=True)
    for missed, has_stopped, other in zip(guesses, stops, reversed(ends), strict=True):
        # A guard that would only have stopped the program decides nothing about what follows.
        if missed and has_stopped:
            other.guarded_by -= missed
    both_go_on = all(end.alive for end in ends)
    m.state = merge(ends[0], ends[1:])
    # After an early exit, what follows still depends on the test.
    if both_go_on:
        m.state.control = outer | (m.state.control - tested)


def _run_side(m: Machine, state: State, block: n.Block) -> tuple[State, bool]:
    """The state at the block's end, and whether the block gives up rather than going on elsewhere."""
    m.state, is_ruled_out, jumps = state, bool(state.ruled_out_by), _jumps(m)
    m.execute(block)
    if is_ruled_out and not m.state.alive and syntax.returns_nothing(block) and m.frames[-1].returns:
        m.frames[-1].returns.pop()
    return m.state, not m.state.alive and _jumps(m) == jumps


def _jumps(m: Machine) -> int:
    return len(m.frames[-1].returns) + sum(len(loop.breaks) + len(loop.continues) for loop in m.loops[-1:])


@evaluates(n.Conditional)
def _conditional(m: Machine, node: n.Conditional) -> Value:
    outer, paths = m.state.control, []
    test = split(m, node.test)
    for state, side in ((test.when_true, node.then), (test.when_false, node.otherwise)):
        m.state, chosen_by = state, state.control - outer
        value = m.evaluate(side).under(chosen_by) if state.alive else NOTHING
        paths.append((m.state, value))
    value = m.rejoin(paths)
    m.state.control = outer
    return value
