"""What happens to values that reach code which is not modelled: shapes are forgotten, provenance is kept."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Sequence

from contractcheck.dataflow.domain.callables import (
    Closure,
    Decorated,
    Dispatcher,
    Namespace,
    OwnModule,
    Partial,
    Passed,
    Receiver,
    ToolFunction,
)
from contractcheck.dataflow.domain.heap import Box, Escaped
from contractcheck.dataflow.domain.merging import absorb
from contractcheck.dataflow.domain.provenance import TOO_MANY, Opaque, Untracked
from contractcheck.dataflow.domain.state import Scope
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import Pending, Value, unknown, untracked
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Gap
from contractcheck.dataflow.python.failures import leave_open
from contractcheck.dataflow.python.syntax import names_changed_in
from contractcheck.dataflow.python.tool_names import is_client
from contractcheck.program import nodes as n
from contractcheck.registry.tool import KEYWORD_ONLY, POSITIONAL_OR_KEYWORD
from contractcheck.shapes.shape import Shape

MAX_LOANS = 64

_BY_KEYWORD = (POSITIONAL_OR_KEYWORD, KEYWORD_ONLY)
_IMMUTABLE = (tuple, frozenset, range)
_PLAIN = (dict, list, set, Counter, OrderedDict, defaultdict, deque)


def call_unmodelled(
    m: Machine, reason: str, arguments: Sequence[Passed], *more: Value, only_reads: bool = False
) -> Value:
    """The default for whatever has no model: what it is given is left open, and what it gives is unknown."""
    for argument in arguments:
        leave_open(m, argument, "handed to other code", reason)
    values = [*more, *(argument.value for argument in arguments)]
    provenance = m.provenance_of(*values)
    m.world.unseen_calls += 1
    results = escape(m, values, reason, only_reads)
    return (untracked if results else unknown)(reason, provenance.join(m.provenance_of(*results)))


def escape(m: Machine, values: Iterable[Value], reason: str, only_reads: bool = False) -> list[Value]:
    """Containers may be changed, coroutines awaited and functions called. Returns what those functions give.

    Code that `only_reads` leaves plain containers as they are, but may hand them back as parts of something unknown.
    """
    pending, results = list(values), []
    seen: set[Shape | str] = set()
    only_reads = only_reads and _lend(m, pending, reason)
    while pending:
        value = pending.pop()
        m.recorder.consume(value.provenance.influences)
        if m.world.lent and value.unknown and not only_reads:
            loans = [loan for loan in _loans_behind(m, value) if loan[0] not in seen]
            seen.update(lent_for for lent_for, _ in loans)
            pending += [lent for _, lent in loans]
        for shape in value.shapes:
            if shape in seen:
                continue
            seen.add(shape)
            if isinstance(shape, Box):
                pending += _forget(m, shape, value, reason, only_reads)
            elif isinstance(shape, Pending):
                m.recorder.await_coroutine(shape.ticket, unknown_reason=reason)
                pending.append(shape.result)
            elif isinstance(shape, Partial) and only_reads:
                results += escape(m, [value.narrowed([shape])], reason)
            elif isinstance(shape, Work):
                m.recorder.await_coroutine(shape.site, unknown_reason=reason)
                results.append(m.opened(value.narrowed([shape]), objects=True))
                pending.append(results[-1])
            elif isinstance(shape, Partial | Decorated):
                pending += [shape.function, *(each.value for each in getattr(shape, "arguments", ()))]
            elif isinstance(shape, OwnModule):
                pending += filter(
                    None, (m.state.get(each) for each in shape.scope.variables.values() if m.state.has_stored(each))
                )
            elif isinstance(shape, Closure):
                results.append(call_blindly(m, shape, reason))
                pending.append(results[-1])
            elif isinstance(shape, ToolFunction | Namespace | Dispatcher) and m.anchor:
                name = (
                    shape.tool.python_name
                    if isinstance(shape, ToolFunction)
                    else shape.path
                    if isinstance(shape, Namespace)
                    else shape.name
                )
                m.record(Gap(m.anchor, f"`{name}` is handed to other code, and {reason}"))
    return results


def _lend(m: Machine, values: list[Value], reason: str) -> bool:
    loans = [(reason, each) for each in values if each.unknown or Box in map(type, each.shapes)]
    lent = (*m.world.lent, *(loan for loan in loans if loan not in m.world.lent))
    if len(lent) <= MAX_LOANS:
        m.world.lent = lent
    return m.world.lent is lent


def _loans_behind(m: Machine, value: Value) -> list[tuple[str, Value]]:
    marks = value.provenance.influences
    if TOO_MANY in marks:
        return list(m.world.lent)
    reasons = {mark.reason for mark in marks if type(mark) is Opaque}
    return [loan for loan in m.world.lent if loan[0] in reasons]


def change_unseen(m: Machine, owner: Value) -> None:
    """After a change that is not followed: its owner may be a library's object, or a container that was lent."""
    objects = owner.narrowed(shape for shape in owner.shapes if isinstance(shape, Box) and shape.library)
    opened = m.opened(owner, objects=True)
    changed = [lent for _, lent in _loans_behind(m, opened)] if opened.unknown else []
    escape(
        m, [objects, *changed] if objects.shapes else changed, "it may have been changed in a way that is not modelled"
    )


def _forget(m: Machine, box: Box, value: Value, reason: str, only_reads: bool) -> Iterable[Value]:
    m.spend(1)
    # No part of a result that was never looked into can be held by a variable.
    inner = m.content(box).values() if box.unfolded or not box.declared else ()
    if box.definition and not m.is_dormant:
        m.world.lost |= {box.definition}
        for each in box.definition.ancestry:
            hide(m, each.node)
    is_plain = box.declared or (box.cls in _PLAIN and not box.definition)
    if box.cls not in _IMMUTABLE and not (only_reads and is_plain):
        # An object's own methods may run there, and store anything in it.
        mark = Untracked(reason) if box.definition else Opaque(reason)
        m.store(box, Escaped(reason, m.provenance_of(value).adding(mark)))
    return (*inner, Value((box.attributes,))) if box.attributes else inner


def hide(m: Machine, cls: n.Class | None) -> None:
    """The methods of the class may be called unseen, at any time."""
    for function in (part for part in n.walk(cls.body if cls else (), n.Function) if isinstance(part, n.Function)):
        if function not in m.notes.hidden:
            m.notes.hidden.add(function)
            m.world.volatile |= names_changed_in(function.body) - function.own_names


def call_blindly(m: Machine, closure: Closure, reason: str, is_run: bool = True) -> Value:
    """Analyse a function that may be called at any time, any number of times, with anything.

    Unless it `is_run`, nothing in the program calls it, so that no result is passed to it.
    """
    if any(frame.function is closure.function for frame in m.frames):
        return unknown(reason)
    anything, site = (untracked if is_run else unknown)(reason), closure.function.site
    arguments = [Passed(anything, site, stars=1), Passed(anything, site, stars=2)]
    for parameter in closure.function.parameters if m.host.clients else ():
        if parameter.kind in _BY_KEYWORD and is_client(m, parameter.annotated):
            arguments.append(Passed(Value((Namespace(parameter.annotated or "", "client"),)), site, parameter.name))
    if method := m.notes.methods.get(closure.function):
        arguments.insert(0, Passed(anything.narrowed([Receiver(reason, method[0])]), site))
    before, stale = m.state.copy(), m.stale
    m.stale = stale | _enclosing(closure.scope)
    m.repetitions.append(None)
    result = m.call(Value((closure,)), arguments, site)
    m.repetitions.pop()
    m.stale = stale
    absorb(before, m.state, widen=True)
    m.state = before
    return result


def _enclosing(scope: Scope | None) -> frozenset[Scope]:
    return frozenset() if scope is None else _enclosing(scope.parent) | {scope}
