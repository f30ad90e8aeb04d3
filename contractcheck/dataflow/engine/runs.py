"""Concurrent work: tasks, threads, and generators that are read bit by bit.

A run is analysed where it starts, and its stores may or may not have happened from then on. Whenever the program
waits, each run whose input has changed is analysed again, seeing all that anyone has stored since its start. Its
latest facts replace the earlier ones. So no order of interleaving is assumed, and none can cause an error.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from contractcheck.dataflow.domain.callables import Partial
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.state import Cell, State
from contractcheck.dataflow.domain.suspension import Journal, Place, Run, Work
from contractcheck.dataflow.domain.values import OFF_SCHEMA, Pending, Value
from contractcheck.dataflow.engine.machine import BudgetSpent, Machine
from contractcheck.dataflow.facts import Fact, Gap
from contractcheck.program.source import Site

MAX_ROUNDS = 16


@dataclass(eq=False)
class _Mark(Fact):
    """Stands before and after the facts of a run's first analysis."""

    run: Run


def here(m: Machine) -> Place:
    m.notes.places.append(Place(m.program, m.scope, m.context, m.repetitions[:], m.loops[:], len(m.recorder.facts)))
    return m.notes.places[-1]


@contextmanager
def back_at(m: Machine, place: Place) -> Iterator[None]:
    now = m.scope, m.context, m.repetitions, m.loops, m.statement
    m.scope, m.repetitions = place.scope, [*place.repetitions, None] if place.is_unbounded else place.repetitions[:]
    if place.program is m.program:
        m.context, m.loops = place.context, place.loops[:]
    yield
    m.scope, m.context, m.repetitions, m.loops, m.statement = now


def start(
    m: Machine,
    key: Hashable,
    site: Site,
    given: Sequence[Value],
    body: Callable[[], Value],
    *,
    is_generator: bool = False,
    is_many: bool = False,
) -> Run:
    run = Run(site, body, given, m.run, here(m), m.frames[:], m.tries[:], m.state.copy(), len(m.journals[0]))
    run.is_generator, run.is_many = is_generator, is_many
    # What fails in the first analysis is not sure to fail, so no loop may keep it from an early pass.
    run.view.forks += 1
    m.notes.runs[key] = run
    m.recorder.facts.append(_Mark(site, run))
    end = _analyse(m, run)
    m.recorder.facts.append(_Mark(site, run))
    if end.alive:
        m.state.printed = end.printed
        m.state.surely_called |= end.surely_called if is_generator else 0
    return run


def _analyse(m: Machine, run: Run) -> State:
    journal, outer, begin = m.journals[0], (m.state, m.run, m.frames, m.tries), len(m.journals[0])
    m.state, m.run, m.frames, m.tries = run.view.copy(), run, run.frames[:], run.tries[:]
    run.is_active = True
    with back_at(m, run.place):
        result = run.body()
    run.is_active, run.end, run.stores = False, m.state, journal[begin:]
    run.result = result if m.state.alive and result.shapes else Value((OFF_SCHEMA,))
    run.searched = begin if run.is_many else len(journal)
    m.state, m.run, m.frames, m.tries = outer
    variables = [held for cell in run.reads if isinstance(held := run.view.get(cell), Value)]
    run.reads.update(dict.fromkeys(_cells_within(run.view, [*run.given, *variables])))
    if m.run:
        m.run.reads.update(run.reads)
    _publish(m, run)
    return run.end


def _cells_within(state: State, values: Iterable[Value]) -> Iterator[Cell[object]]:
    pending, seen = [shape for value in values for shape in value.shapes], set()
    while pending:
        shape = pending.pop()
        inner: Iterable[Value] = ()
        if isinstance(shape, Partial):
            inner = shape.function, *(each.value for each in shape.arguments)
        elif isinstance(shape, Pending):
            inner = (shape.result,)
        elif isinstance(shape, Work):
            pending.append(shape.given)
            yield shape.sent
        elif isinstance(shape, Box) and shape not in seen:
            seen.add(shape)
            yield shape
            content = state.get(shape) if shape.unfolded or not shape.declared else None
            inner = content.values() if content else ()
            pending += [each.holder for each in shape.definition.ancestry] if shape.definition else []
            pending += [shape.attributes] if shape.attributes else []
        pending += [each for value in inner for each in value.shapes]


def _changes(run: Run) -> Journal:
    """What its last state holds and its first did not."""
    assert run.end is not None
    cells = run.end.cells if run.end.alive else {}
    return [(cell, held) for cell, held in cells.items() if held is not run.view.cells.get(cell)]


def _publish(m: Machine, run: Run) -> None:
    """Others may see any of its stores. What it has made for itself they only see when it is done."""
    assert run.end is not None
    shared = [(cell, held) for cell, held in run.stores if not run.end.alive or run.view.get(cell) is not None]
    for cell, held in (*shared, *_changes(run)):
        m.state.absorb_cell(cell, held, widen=run.is_disturbed)
    m.state.maybe_called |= run.end.maybe_called
    m.state.printed |= run.end.printed - run.view.printed


def refresh(m: Machine, run: Run, must: bool = False) -> bool:
    """Analyse it again if there is more for it to see. Returns whether there was."""
    journal = m.journals[0]
    m.spend((len(journal) - run.searched) // 64)
    news = [(cell, held) for cell, held in journal[run.searched :] if cell in run.reads]
    grown = [(run.view.get(cell) is None) | run.view.absorb_cell(cell, held, True) for cell, held in news]
    run.searched = len(journal)
    if not must and not any(grown):
        return False
    for cell, held in journal[run.joined :]:
        if cell not in run.reads:
            run.view.absorb_cell(cell, held)
    run.joined, run.is_disturbed = len(journal), True
    run.view.maybe_called |= m.state.maybe_called
    first_fact, before = len(m.recorder.facts), _kinds_yielded(m, run)
    _analyse(m, run)
    run.facts = m.recorder.facts[first_fact:]
    del m.recorder.facts[first_fact:]
    run.is_outgrown |= not _kinds_yielded(m, run) <= before
    return True


def _kinds_yielded(m: Machine, run: Run) -> set[object]:
    contents = [m.state.get(box) for box in run.result.shapes if isinstance(box, Box) and run.is_generator]
    shapes = [shape for each in contents if isinstance(each, Items) for shape in each.element.shapes]
    return {shape if isinstance(shape, Box) else shape.python_type for shape in shapes}


def catch_up(m: Machine) -> None:
    """The program waits here, so any work that it has started may go on, and any work that started it."""
    if m.run:
        for cell in m.run.reads if m.run.is_disturbed else ():
            if (held := m.run.view.get(cell)) is not None and m.state.get(cell) is not None:
                m.state.absorb_cell(cell, held)
    runs = [run for run in m.notes.runs.values() if run.parent is m.run and not run.is_generator]
    _settle(m, runs)
    for run in runs:
        _publish(m, run)


def _settle(m: Machine, runs: Collection[Run]) -> None:
    for _ in range(MAX_ROUNDS):
        if not [run for run in list(runs) if not run.is_active and refresh(m, run)]:
            return
    raise BudgetSpent("concurrent work did not settle")


def finish(m: Machine, key: Hashable, surely: bool = True) -> None:
    """The run has ended by now. Unless other runs changed it, the state is as it left it."""
    run = m.notes.runs.get(key)
    if run is None or run.is_active or run.end is None:
        return
    if more := [each for each in m.tries if each.handlers and each not in run.tries]:
        # What it raises is raised again here.
        run.tries = [*more, *run.tries]
    if refresh(m, run, must=bool(more)):
        _settle(m, [run])
    del m.notes.runs[key]
    if surely and run.end.alive:
        m.state.surely_called |= run.end.surely_called
        if not run.is_disturbed and run.place.repetitions == m.repetitions:
            later = {cell for cell, _ in m.journals[0][run.joined + len(run.stores) :]}
            m.state.cells.update((cell, held) for cell, held in _changes(run) if cell not in later)


def conclude(m: Machine) -> None:
    """At the program's end: each run sees all that there is to see."""
    _settle(m, m.notes.runs.values())


def latest_facts(facts: Iterable[Fact]) -> Iterator[Fact]:
    """With the facts of each run's latest analysis in place of those of its first."""
    skipping: Run | None = None
    for fact in facts:
        if not isinstance(fact, _Mark):
            yield from () if skipping else (fact,)
        elif skipping is fact.run:
            skipping = None
        elif not skipping and fact.run.facts is not None:
            skipping = fact.run
            yield from latest_facts(fact.run.facts)
            if fact.run.is_outgrown:
                yield Gap(fact.site, "what this generator yields depends on what is done while it is read")
