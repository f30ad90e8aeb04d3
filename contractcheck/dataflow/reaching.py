"""The kinds of value that reach each expression. Only a remedy asks, so they are gathered in a run of their own."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from contractcheck.dataflow.domain.callables import Closure, Passed
from contractcheck.dataflow.domain.heap import Box, Content, Escaped
from contractcheck.dataflow.domain.state import Cell
from contractcheck.dataflow.domain.values import OFF_SCHEMA, Pending, Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.engine.memory import World
from contractcheck.dataflow.facts import Gap, ToolCall
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import AFTER_FAILURE, Array, Const, Record, Scalar, Shape, Unknown

UNKNOWN, FAILED, COROUTINE = "unknown", "left by a failure", "coroutine"

# By the syntax node of a site.
Kinds = Mapping[object, set[Hashable]]


@dataclass(frozen=True)
class Reaching:
    values: Kinds = field(default_factory=dict)
    # For a call: the tools that it invokes, and the kinds of whatever else it calls.
    callees: Kinds = field(default_factory=dict)


def kind_of(shape: Shape) -> Hashable:
    """Equal for shapes that the same code suits. It looks no deeper than a record's keys."""
    match shape:
        case Unknown():
            return FAILED if shape is AFTER_FAILURE else UNKNOWN
        case Record():
            return shape.class_name, frozenset(shape.fields), shape.rest is None
        case Array():
            return shape.cls
        case Scalar():
            return shape.cls, shape.parsed is not None
        case Closure():
            return shape.function
    return shape


def is_among(kind: Hashable, kinds: set[Hashable]) -> bool:
    """A loop's early passes see constants that its last pass has widened."""
    return kind in kinds or (isinstance(kind, Const) and (kind.python_type, False) in kinds)


class Watcher(Machine):
    def __init__(self, world: World, program: n.Module) -> None:
        super().__init__(world, program)
        self._values: defaultdict[object, set[Hashable]] = defaultdict(set)
        self._callees: defaultdict[object, set[Hashable]] = defaultdict(set)
        self._has_lost_an_object = False

    def so_far(self) -> Reaching:
        values, callees = ({at: set(kinds) for at, kinds in each.items()} for each in (self._values, self._callees))
        return Reaching(values, callees)

    @property
    def may_miss_callers(self) -> bool:
        """Whether the program's functions may also be called by code that was not followed, or is yet to come."""
        defined = {function.name for function in self.notes.defined}
        return bool(
            self.world.is_session
            or self.world.hidden_names
            or self.notes.has_cut_recursion
            or self._has_lost_an_object
            or any(isinstance(fact, Gap) for fact in self.recorder.facts)
            # As in `__all__`, or for `getattr`.
            or any(isinstance(each, n.Constant) and each.value in defined for each in n.walk(self.program.body))
        )

    def evaluate(self, expression: n.Expression) -> Value:
        value = super().evaluate(expression)
        self._values[expression.site.node].update(self._kinds(value))
        return value

    def call(self, callee: Value, arguments: Sequence[Passed], site: Site) -> Value:
        first = len(self.recorder.facts)
        result = super().call(callee, arguments, site)
        tools = {fact.tool for fact in self.recorder.facts[first:] if isinstance(fact, ToolCall) and fact.site is site}
        self._callees[site.node].update(tools if tools and len(callee.shapes) == 1 else self._kinds(callee))
        return result

    def store(self, cell: Cell[Any], held: Value | Content) -> None:
        self._has_lost_an_object |= isinstance(held, Escaped) and isinstance(cell, Box) and cell.definition is not None
        super().store(cell, held)

    def _kinds(self, value: Value) -> Iterator[Hashable]:
        for shape in value.shapes:
            if isinstance(shape, Pending):
                yield from (COROUTINE, *self._kinds(shape.result))
            elif isinstance(shape, Box):
                yield self._kind_of_box(shape)
            elif shape is not OFF_SCHEMA:
                yield kind_of(shape)

    def _kind_of_box(self, box: Box) -> Hashable:
        if box.declared and not self.state.has_stored(box):
            return kind_of(box.declared)
        if box.is_object or isinstance(self.content(box), Escaped):
            return UNKNOWN
        entries = self.entries(box)
        return (None, frozenset(entries.fields), entries.is_closed) if entries else box.cls
