"""`with` statements."""

from collections.abc import Callable

from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.merging import merge
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, untracked
from contractcheck.dataflow.engine.machine import Machine, executes
from contractcheck.dataflow.python.escapes import escape
from contractcheck.dataflow.python.exceptions import exception_info
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.members import classes_serving, client_behind, find_member, get_own
from contractcheck.dataflow.python.special import defines, dispatch, lacks_methods
from contractcheck.dataflow.python.suspended import awaited, drive
from contractcheck.dataflow.python.targets import assign
from contractcheck.program import nodes as n
from contractcheck.program.source import Site

# Where the object that `@contextmanager` makes keeps its generator.
GENERATOR = "<generator>"


@n.node
class _Inline(n.Statement):
    """Lets the interpreter's own code stand in a `try` statement."""

    run: Callable[[], object]


@executes(_Inline)
def _inline(m: Machine, node: _Inline) -> None:
    node.run()


@executes(n.With)
def _with(m: Machine, node: n.With, at: int = 0) -> None:
    if at == len(node.items):
        m.execute(node.body)
        return
    expression, target = node.items[at]
    manager, site = m.evaluate(expression), expression.site
    enter, leave = ("__aenter__", "__aexit__") if node.is_async else ("__enter__", "__exit__")

    def body(entered: Value) -> None:
        if target:
            assign(m, target, entered, site)
        _with(m, node, at + 1)

    def call(name: str, *operands: Value) -> Value:
        result = dispatch(m, manager, [name], site, operands, lambda rest: _unmodelled(m, rest))
        return awaited(m, result, site) if node.is_async else result

    generator = get_own(m, manager, GENERATOR)
    if len(manager.shapes) == len(generator.shapes) == 1 and isinstance(generator.shapes[0], Work):
        _around(m, generator.shapes[0], body)
    elif defines(m, manager, enter):
        entered, first_raised = call(enter), len(m.notes.raised)
        block = _Inline(node.site, lambda: body(entered))
        cleanup = _Inline(site, lambda: call(leave, *exception_info(m, first_raised)))
        m.execute((n.Try(node.site, (block,), _swallowing(m, manager, leave, site), (), (cleanup,)),))
    elif manager.shapes and all(client_behind(m, shape, enter) for shape in manager.shapes):
        body(manager)
    elif lacks_methods(m, manager, enter) or all(shape.python_type in (dict, list) for shape in manager.shapes):
        body(fail(m, manager, site, "used in a `with` statement", remedy=f"that needs an object with `{enter}`"))
    else:
        body(_unmodelled(m, manager))


def _unmodelled(m: Machine, manager: Value) -> Value:
    if not any(isinstance(shape, Work) or (isinstance(shape, Box) and not shape.library) for shape in manager.shapes):
        return manager
    provenance = m.provenance_of(manager)
    escape(m, [manager], reason := "this context manager is not modelled")
    return untracked(reason, provenance)


def _swallowing(m: Machine, manager: Value, name: str, site: Site) -> tuple[n.ExceptHandler, ...]:
    """An `__exit__` that may return a true value is a handler: for the exceptions that it names, or for any."""
    methods = [find_member(m, classes_serving(shape), name) for shape in manager.shapes]
    bodies = [getattr(shape, "function", None) for method in methods if method for shape in method.shapes]
    parts = list(n.walk(each.body for each in bodies if isinstance(each, n.Function)))
    results = [part.value for part in parts if isinstance(part, n.Return) and part.value]
    if all(isinstance(each, n.Constant) and not each.value for each in results):
        return ()
    named = dict.fromkeys(part.name for part in parts if isinstance(part, n.Name) and part.name.endswith("Error"))
    # Its body is not empty, since nothing says that it hides what it catches.
    return (n.ExceptHandler(site, tuple(named), None, (_Inline(site, lambda: None),)),)


def _around(m: Machine, generator: Work, body: Callable[[Value], None]) -> None:
    """The block runs where the generator yields. What leaves it by a jump also runs the rest of the generator."""
    outside = m.scope, m.context, m.frames[:], m.loops, m.statement
    returns, earlier = m.frames[-1].returns, len(m.frames[-1].returns)
    lists = [(states, len(states)) for loop in m.loops[-1:] for states in (loop.breaks, loop.continues)]
    journal, ends = m.journals[0], list[tuple[State, int, bool]]()

    def jumps() -> list[State]:
        return [state for state, _ in returns[earlier:]] + [each for states, start in lists for each in states[start:]]

    def at_yield(value: Value) -> Value:
        inside = m.scope, m.context, m.frames, m.loops, m.statement
        m.scope, m.context, m.frames, m.loops, m.statement = outside
        body(value)
        m.scope, m.context, m.frames, m.loops, m.statement = inside
        ends.append((m.state.copy(), len(journal), any(each.handlers for each in m.tries[depth:])))
        m.state = merge(m.state, [state.copy() for state in jumps()])
        return NONE_VALUE

    depth = len(m.tries)
    drive(m, generator, at_yield)
    for end, first_store, is_handled in ends[:1] if jumps() else ():
        for state in jumps():
            state.maybe_called |= m.state.maybe_called
            for cell, held in journal[first_store:]:
                state.absorb_cell(cell, held)
        if not is_handled and len(ends) == 1:
            m.state.alive &= end.alive
            m.state.control, m.state.condition, m.state.guarded_by = end.control, end.condition, end.guarded_by
