"""Loops. Short ones over known elements are unrolled; the others run to a fixpoint."""

from collections.abc import Callable

from contractcheck.dataflow.domain.control import Count
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.merging import absorb, merge
from contractcheck.dataflow.domain.provenance import LeakedVariable, Omission, Origins, without_guesses
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import NOTHING, Value
from contractcheck.dataflow.engine.machine import MAX_STEPS, BudgetSpent, Machine, executes
from contractcheck.dataflow.engine.memory import Loop
from contractcheck.dataflow.python import syntax
from contractcheck.dataflow.python.conditions import deciders, rule_out, split
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.key_searches import note_keys
from contractcheck.dataflow.python.names import variable_named
from contractcheck.dataflow.python.suspended import exhaust
from contractcheck.dataflow.python.targets import assign
from contractcheck.program import nodes as n
from contractcheck.program.source import Site

MAX_UNROLLED = 12
MAX_UNROLLED_IN_A_NEST = 48
MAX_PASSES = 24


def fixpoint(m: Machine, body: Callable[[], None], at_most: Count = None) -> None:
    """Run `body` any number of times. Facts are kept from the last pass, which has seen every value.

    The first pass is also the first iteration, so what raises there before any open test is kept too.
    """
    head, kept = m.state, len(m.recorder.facts)
    m.repetitions.append(at_most)
    try:
        for done in range(MAX_PASSES):
            unbound_reads, known, forks = m.notes.unbound_reads, len(head.cells), head.forks
            m.state = head.copy()
            body()
            for cell in m.state.cells.keys() - head.cells.keys():
                if isinstance(cell, Box) and not cell.declared and cell not in head.earlier:
                    cell.many = True
            grown = absorb(head, m.state, widen=True)
            # A name first bound in the body matters to the next pass only if this one missed it.
            if not grown and (m.notes.unbound_reads == unbound_reads or (done and len(head.cells) == known)):
                m.state = head
                return
            m.recorder.facts[kept:] = [
                f for f in m.recorder.facts[kept:] if not done and m.notes.forks_before.get(f) == forks
            ]
            kept = len(m.recorder.facts)
        raise BudgetSpent("a loop did not settle")
    except (BudgetSpent, RecursionError):
        del m.recorder.facts[kept:]
        raise
    finally:
        m.repetitions.pop()


def attempts(m: Machine, attempt: Callable[[], Value], at_most: Count = None, may_all_fail: bool = False) -> Value:
    """Try again and again, whether or not a try raises, and go on after one that does not."""
    last: list[tuple[State, Value]] = []

    def once() -> None:
        entry, begin = m.state.copy(), len(m.journals[0])
        result = attempt()
        last[:], end, m.state = [(m.state, result)], m.state, entry
        for cell, held in m.journals[0][begin:]:
            entry.absorb_cell(cell, held)
        entry.maybe_called |= end.maybe_called

    m.state.forks += 1
    fixpoint(m, once, at_most)
    end, result = last[0]
    m.state = m.state if may_all_fail else end
    return result if end.alive else NOTHING


def for_each(m: Machine, items: Items, site: Site, body: Callable[[Value], None]) -> bool:
    """Run `body` for the elements. Returns whether it ran once for each, in order."""
    if missed := items.ruled_out_by:
        # The loop was meant to run. Its body is walked to learn what for.
        real, m.state = m.state, m.state.copy()
        rule_out(m.state, real, missed)
        fixpoint(m, lambda: body(items.element))
        m.state = merge(real, [m.state])
        return False
    most = min(MAX_UNROLLED, MAX_UNROLLED_IN_A_NEST // m.unrolled) if m.steps < MAX_STEPS // 20 else 1
    if items.exact is None or len(items.exact) > most:
        if items.element.shapes:
            m.state.forks += 1
            fixpoint(m, lambda: body(items.element), items.bound)
        return False
    context, unrolled = m.context, m.unrolled
    m.unrolled *= max(len(items.exact), 1)
    for index, element in enumerate(items.exact):
        if m.state.alive:
            m.context = context.enter((site, index))
            body(element)
    m.context, m.unrolled = context, unrolled
    return True


def range_of(m: Machine, iterable: Value, items: Items) -> Origins:
    """What decides which elements a loop runs over."""
    control = deciders(m, m.opened(iterable, objects=True))
    return without_guesses(control) if items.ruled_out_by else frozenset(o for o in control if type(o) is not Omission)


def mapped(m: Machine, items: Items, site: Site, function: Callable[[Value], Value]) -> Items:
    results: list[Value] = []
    m.loops.append(Loop(site))
    is_exact = for_each(m, items, site, lambda element: results.append(function(element)))
    m.loops.pop()
    if items.ruled_out_by:
        return items
    return Items.of(results) if is_exact else Items.any_number_of(results[-1] if results else NOTHING, items.bound)


def _run_body(m: Machine, loop: Loop, body: n.Block) -> None:
    m.execute(body)
    m.state = merge(m.state, loop.continues)
    loop.continues.clear()


def _leave(m: Machine, loop: Loop, otherwise: n.Block, entry: State) -> None:
    m.execute(otherwise)
    m.state = merge(m.state, loop.breaks)
    # What a guess decides within the loop is in the values by now, unless it would have left the function.
    m.state.guarded_by &= entry.guarded_by.union(*(state.ruled_out_by for state, _ in m.frames[-1].returns))
    has_exited = bool(m.frames[-1].returns or m.exits)
    m.state.control = without_guesses(m.state.control) if has_exited else entry.control


@executes(n.For)
def _for(m: Machine, node: n.For) -> None:
    iterable = m.evaluate(node.iterable)
    items = iterate(m, iterable, node.iterable.site)
    control = range_of(m, iterable, items)
    entry, loop, first_fact = m.state.copy(), Loop(node.site), len(m.recorder.facts)

    def iteration(element: Value) -> None:
        m.state.control |= control
        assign(m, node.target, element, node.iterable.site, "each element becomes")
        note_keys(m, node.target)
        _run_body(m, loop, node.body)

    m.loops.append(loop)
    for_each(m, items, node.site, iteration)
    if items.bound is not None and _has_grown(m, iterable, entry):
        m.lift_bounds(first_fact)
    m.loops.pop()
    exhaust(m, NOTHING if loop.breaks else iterable)
    if node.body and not loop.breaks and (items.exact is None or len(items.exact) > 1):
        _mark_leaked_variables(m, node, entry)
    _leave(m, loop, node.otherwise, entry)


def _has_grown(m: Machine, iterable: Value, entry: State) -> bool:
    """A list that the loop's own body changes may keep the loop going."""
    return any(isinstance(box, Box) and m.state.get(box) is not entry.get(box) for box in iterable.shapes)


def _mark_leaked_variables(m: Machine, node: n.For, entry: State) -> None:
    """The loop's variables, and those that each iteration overwrites and that mean nothing before the loop."""
    own = [target.name for target in syntax.plain_targets(node.target)]
    overwritten = [
        t.name for each in node.body if isinstance(each, n.Assign) for t in syntax.plain_targets(each.targets[0])
    ]
    for name in dict.fromkeys(own + overwritten):
        variable = variable_named(m, name)
        if (held := m.state.get(variable)) and (name in own or not entry.has_stored(variable)):
            mark = LeakedVariable(name, node.target.site, node.site, is_loop_variable=name in own)
            m.state.cells[variable] = held.with_provenance(held.provenance.adding(mark))
            m.world.has_leaked_variables = True


@executes(n.While)
def _while(m: Machine, node: n.While) -> None:
    entry, loop = m.state.copy(), Loop(node.site)
    finished = m.state.ended()

    def iteration() -> None:
        nonlocal finished
        test = split(m, node.test)
        m.state, finished = test.when_true, test.when_false
        _run_body(m, loop, node.body)

    m.loops.append(loop)
    fixpoint(m, iteration)
    m.loops.pop()
    m.state = finished
    _leave(m, loop, node.otherwise, entry)


@executes(n.Jump)
def _jump(m: Machine, node: n.Jump) -> None:
    loop = m.loops[-1]
    (loop.breaks if node.kind == "break" else loop.continues).append(m.state)
    m.state = m.state.ended()
