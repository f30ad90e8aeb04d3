"""What a handler is given: the exceptions that the program raised, with all that they hold."""

from collections.abc import Sequence

from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Output, Provenance
from contractcheck.dataflow.domain.snapshots import reachable
from contractcheck.dataflow.domain.values import NONE_VALUE, OFF_SCHEMA, RAISED, Value, join_all, unknown, untracked
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import BROAD
from contractcheck.dataflow.python.kinds import AnyClass, classes_named, is_instance
from contractcheck.dataflow.python.members import NATIVES, class_in, get_own, new_object
from contractcheck.dataflow.python.names import peek
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import Shape


def caught(m: Machine, handler: n.ExceptHandler, first_raised: int, news: Provenance) -> Value:
    named = [peek(m, name) or unknown("the class is not known") for name in handler.catches]
    classes = tuple(cls for each in named for cls in classes_named(m, each)) or (BaseException,)
    is_own = bool(named) and all((definition := class_in(each)) and definition.node for each in named)
    found = _matching(m, m.notes.raised[first_raised:], classes, handler.takes_group)
    if is_own and not found.shapes:
        # A task raises where it is waited for, and not where it ran.
        found = _matching(m, m.notes.raised, classes, handler.takes_group)
    if "StopIteration" in handler.catches:
        found = found.join(untracked("what a generator returns is not modelled"))
    # A handler that names the class in which the program wraps a result is written for that exception.
    is_meant = AnyClass not in classes and BROAD.isdisjoint(handler.catches) and named and _holds_a_result(m, found)
    if not (is_own or is_meant):
        found = found.join(Value((RAISED,), unknown(RAISED.reason, news).provenance))
    found = found.under(news.origins) if found.shapes else Value((OFF_SCHEMA,), news)
    if not handler.takes_group:
        return found
    parts = m.allocate((handler.site, "exceptions"), tuple, Items(None, found))
    return new_object(m, handler.site, NATIVES["ExceptionGroup"], Entries({"exceptions": parts}))


def exception_info(m: Machine, first_raised: int = 0) -> list[Value]:
    """The class, the exception and the traceback, where it is not known whether anything was raised."""
    anything = Value((*NONE_VALUE.shapes, RAISED))
    return [anything, anything.join(_matching(m, m.notes.raised[first_raised:], (BaseException,), False)), anything]


def _matching(m: Machine, raised: Sequence[Value], classes: tuple[type, ...], in_groups: bool) -> Value:
    groups = [get_own(m, each, "exceptions") for each in raised if in_groups]
    values = (*raised, *reachable(m.state, groups))
    return join_all(each.narrowed(shape for shape in each.shapes if _is_caught(m, shape, classes)) for each in values)


def _is_caught(m: Machine, shape: Shape, classes: tuple[type, ...]) -> bool:
    if not isinstance(shape, Box):
        return shape is not RAISED and shape.python_type is None
    return bool(shape.attributes) and m.state.has_stored(shape) and is_instance(shape, classes) is not False


def _holds_a_result(m: Machine, value: Value) -> bool:
    results = (part for part in reachable(m.state, [value]) if part.provenance.has(Output))
    return any(isinstance(shape, Box) and shape.declared for part in results for shape in part.shapes)
