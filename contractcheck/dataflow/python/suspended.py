"""Coroutines and generators. Their bodies are analysed when they run, in the state that they then meet."""

from collections.abc import Callable, Hashable, Sequence

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.control import in_common
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.suspension import UNSTARTED, Work
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Pending, Value, unknown
from contractcheck.dataflow.engine import runs
from contractcheck.dataflow.engine.machine import Machine, resumes
from contractcheck.dataflow.facts import NeedlessAwait
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import Shape

Body = Callable[[Machine, Sequence[Passed]], Value]


def is_async(m: Machine, tool: Tool) -> bool | None:
    return tool.is_async if m.host.async_tools is None else m.host.async_tools


def pending(m: Machine, name: str, result: Value, site: Site) -> Value:
    """A coroutine whose work has been analysed."""
    if m.state.alive and not m.stale:
        m.recorder.start_coroutine(site, name)
        m.note_anchor(site)
    return Value((Pending(site, result),))


def deferred(
    m: Machine, key: Hashable, name: str, site: Site, arguments: Sequence[Passed], body: Body, is_generator: bool
) -> Value:
    """Put off `body`. In code that is only walked to see what it would do, there is no later, so it runs now."""
    if m.stale or not m.state.is_real:
        result = body(m, arguments)
        return result if is_generator else pending(m, name, result, site)
    place = (Work, site, key, *((each.keyword, each.stars) for each in arguments))
    work: Work = m.context.made.setdefault(place, None) or Work(site, name, is_generator)
    m.context.made[place] = work
    work.place, work.state, work.arguments, work.body = runs.here(m), m.state.copy(), arguments, body
    given, earlier = Items.of(each.value for each in arguments), m.state.get(work.given)
    m.store(work.given, earlier.join(given) if earlier else given)
    m.store(work.outcome, (m.state.get(work.outcome) or NOTHING).join(UNSTARTED))
    m.notes.unstarted[work] = None
    if not is_generator:
        pending(m, name, NOTHING, site)
    return Value((work,))


def is_kept(m: Machine, site: Site) -> bool:
    """Whether the expression there is all that the current statement assigns."""
    if not isinstance(statement := m.statement, n.Assign):
        return False
    return statement.value.site is site and isinstance(statement.targets[0], n.Name | n.Attribute)


def _outcome(m: Machine, work: Work) -> Value | None:
    """What the work came to, if it has surely been done."""
    held = m.state.get(work.outcome)
    return held if held and UNSTARTED.shapes[0] not in held.shapes else None


def is_many(m: Machine, work: Work) -> bool:
    """Whether it was made in a loop that has since been left."""
    return work.place.is_unbounded or len(work.place.repetitions) > len(m.repetitions)


def _perform(m: Machine, work: Work) -> Value:
    """Do the work here and now, under the conditions that it was made under too."""
    m.notes.unstarted.pop(work, None)
    given, state, made = m.state.get(work.given), m.state, work.state
    if not isinstance(given, Items):
        return unknown(f"`{work.name}` was begun on another path")
    values = given.exact or [given.element] * len(work.arguments)
    arguments = [each.with_value(value) for each, value in zip(work.arguments, values, strict=True)]
    outer, first_store, many = (state.control, state.condition), len(m.journals[0]), is_many(m, work)
    state.control, guard = state.control | made.control, made.guarded_by - state.guarded_by
    state.guarded_by |= guard
    if in_common(state.condition, made.condition) is state.condition:
        state.condition = made.condition
    m.store(work.outcome, Value((OFF_SCHEMA,)))
    known = state.copy() if many else None
    with runs.back_at(m, work.place):
        result = work.body(m, arguments)
    for cell, _ in m.journals[0][first_store:] if known else ():
        if known and isinstance(cell, Box) and known.get(cell) is None:
            cell.many = True
    m.state.control, m.state.condition = outer
    m.state.guarded_by -= guard
    if result.shapes:
        m.store(work.outcome, result)
    return result


def awaited(m: Machine, value: Value, site: Site) -> Value:
    """Where nothing says whether tools are async, their results may be awaited or not."""
    if defines(m, value, "__await__"):
        return dispatch(m, value, ["__await__"], site, (), lambda rest: awaited(m, rest, site))
    if not any(isinstance(shape, Pending | Work) for shape in value.shapes):
        outputs = value.provenance.outputs if value.provenance.copied and not m.state.off_schema else []
        if outputs and all(not each.path and is_async(m, each.call.tool) is False for each in outputs):
            m.record(NeedlessAwait(site, outputs[0].call.tool))
        return value

    def result_of(shape: Shape) -> Value:
        if isinstance(shape, Pending):
            m.recorder.await_coroutine(shape.ticket)
            return shape.result
        if not isinstance(shape, Work) or shape.is_generator:
            return value.narrowed([shape])
        m.recorder.await_coroutine(shape.site)
        return _outcome(m, shape) or _perform(m, shape)

    return m.each_of(value.shapes, result_of).under(value.provenance.control)


@resumes(Work)
def _resume(m: Machine, work: Work) -> Value:
    """Something other than `await` needs what the work gives."""
    if not work.is_generator:
        m.recorder.misuse_coroutine(work.site)
        return _outcome(m, work) or _perform(m, work)
    run = m.notes.runs.get(work)
    if (outcome := _outcome(m, work)) is None:
        # Its reader runs between any two of its yields.
        given = [Value((work,))]
        run = runs.start(m, work, work.site, given, lambda: _perform(m, work), is_generator=True)
        m.state.cells[work.outcome] = run.result
        return run.result
    if run and not run.is_active:
        runs.refresh(m, run)
        run.is_outgrown = False
        return outcome.join(run.result)
    return outcome


def drive(m: Machine, work: Work, driver: Callable[[Value], Value]) -> None:
    """Run a generator, and `driver` at each of its yields."""
    m.notes.driver = driver
    _perform(m, work)


def exhaust(m: Machine, *values: Value) -> None:
    """The generators among these have been read to their end."""
    for shape in (shape for value in values for shape in value.shapes) if m.notes.runs else ():
        if isinstance(shape, Work):
            runs.finish(m, shape)


def do_the_rest(m: Machine, anytime: Callable[[], State]) -> None:
    """A coroutine that is never awaited is a mistake of its own, and is otherwise taken to have run."""
    for work in list(m.notes.unstarted):
        m.state, m.is_dormant = anytime(), work.is_generator
        _perform(m, work)
    m.is_dormant = False
