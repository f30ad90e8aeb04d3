"""The interpreter's registers and primitives. What each kind of node means is registered by the modules around it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.control import Bound, Count
from contractcheck.dataflow.domain.heap import Box, Content, Definition, Entries, Escaped, Items
from contractcheck.dataflow.domain.merging import merge, outcome_of_paths
from contractcheck.dataflow.domain.provenance import Provenance, derived
from contractcheck.dataflow.domain.snapshots import Snapshot, freeze, whole_provenance
from contractcheck.dataflow.domain.state import Cell, Context, Scope, State
from contractcheck.dataflow.domain.suspension import Run, Work
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Pending, Value, join_all, unknown, untracked
from contractcheck.dataflow.engine.memory import Frame, Loop, Notes, World
from contractcheck.dataflow.engine.recorder import Recorder
from contractcheck.dataflow.facts import Fact, ToolCall
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import AFTER_FAILURE, Shape

# A program gets a step for each of its characters on top of the least, so that a short one cannot take long.
LEAST_STEPS, MAX_STEPS = 40_000, 300_000

_SUSPENDED = (Pending, Work)

Handler = TypeVar("Handler", bound=Callable[..., Any])

_EVALUATORS: dict[type, Callable[["Machine", Any], Value]] = {}
_EXECUTORS: dict[type, Callable[["Machine", Any], None]] = {}
_RESUMERS: dict[type, Callable[["Machine", Any], Value]] = {}
_CALLERS: dict[type, Callable[["Machine", Any, Sequence[Passed], Site], Value]] = {}


def _registrar(table: dict[type, Any]) -> Callable[..., Callable[[Handler], Handler]]:
    def register(*classes: type) -> Callable[[Handler], Handler]:
        def decorate(handler: Handler) -> Handler:
            table.update(dict.fromkeys(classes, handler))
            return handler

        return decorate

    return register


evaluates, executes = _registrar(_EVALUATORS), _registrar(_EXECUTORS)
calls, resumes = _registrar(_CALLERS), _registrar(_RESUMERS)


class BudgetSpent(Exception):
    """The analysis gives up; what is left of the program stays undecided."""


class Machine:
    def __init__(self, world: World, program: n.Module) -> None:
        self.world, self.registry, self.host, self.program = world, world.registry, world.host, program
        self.answer_function = world.host.answer_function
        self.recorder, self.notes = Recorder(), Notes()
        self.state = State(world.cells, world.called)
        self.scope, self.context = world.module, Context()
        self.frames = [Frame(None)]
        self.loops: list[Loop] = []
        # The `try` statements around the current point, and every store made under each.
        self.tries: list[n.Try] = []
        self.journals: list[list[tuple[Cell[Any], Any]]] = []
        # States in which the program ended before its last line.
        self.exits: list[State] = []
        self.statement: n.Statement | None = None
        self.anchor: Site | None = None
        self.steps, self._budget = 0, min(LEAST_STEPS + len(program.source.text), MAX_STEPS)
        # How often each of the loops that are not unrolled can run, outermost first.
        self.repetitions: list[Count] = []
        # How many times the loops that are being unrolled repeat the current point.
        self.unrolled = 1
        # Calls under way whose callee is one of several, so that it need not suit the arguments.
        self.open_choices: frozenset[Site] = frozenset()
        # Inside a function that may run at any time or never, the scopes whose variables may have changed by then.
        self.stale: frozenset[Scope] = frozenset()
        self.is_dormant = False
        # The innermost piece of concurrent work that is being analysed.
        self.run: Run | None = None

    def evaluate(self, expression: n.Expression) -> Value:
        self.steps += 1  # The budget is looked at with each statement and call.
        return _EVALUATORS[type(expression)](self, expression)

    def execute(self, block: n.Block) -> None:
        for statement in block:
            if not self.state.alive:
                return
            self.statement = statement
            if statement.site.source is self.program.source:
                self.anchor = statement.site
            self.spend(1 + len(self.state.cells) // 256)
            _EXECUTORS[type(statement)](self, statement)

    def call(self, callee: Value, arguments: Sequence[Passed], site: Site) -> Value:
        """Call each shape that `callee` may have, and join the outcomes."""
        self.spend(1)
        if len(callee.shapes) == 1:
            return self._call_shape(callee.shapes[0], callee, arguments, site)
        outer = self.open_choices
        self.open_choices = outer | {site}
        result = self.each_of(callee.shapes, lambda shape: self._call_shape(shape, callee, arguments, site))
        self.open_choices = outer
        return result

    def call_with(self, callee: Value, site: Site, *values: Value) -> Value:
        return self.call(callee, [Passed(value, site) for value in values], site)

    def _call_shape(self, shape: Shape, callee: Value, arguments: Sequence[Passed], site: Site) -> Value:
        caller = _CALLERS.get(type(shape))
        return caller(self, shape, arguments, site) if caller else _CALLERS[Value](self, callee, arguments, site)

    def each_of(self, options: Sequence[Any], run: Callable[[Any], Value]) -> Value:
        """Run alternatives from the same state."""
        if len(options) == 1:
            return run(options[0])
        start, paths = self.state, []
        for option in options:
            self.state = start.copy()
            value = run(option)
            paths.append((self.state, value))
        return self.rejoin(paths) if paths else NOTHING

    def rejoin(self, paths: Sequence[tuple[State, Value]]) -> Value:
        """Go on after any of these paths. Returns the value that they come to."""
        value = outcome_of_paths(paths)
        self.state = merge(paths[0][0], (state for state, _ in paths[1:]))
        return value

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._budget:
            raise BudgetSpent("the analysis spent its budget of steps")

    @property
    def is_reached(self) -> bool:
        return self.state.off_schema is None and not self.state.ruled_out_by and not self.is_dormant

    def record(self, fact: Fact) -> None:
        if self.state.alive:
            self.recorder.facts.append(fact)
            self.note_anchor(fact.site)

    def lift_bounds(self, first_fact: int) -> None:
        """The calls recorded since then may be made more often than was followed."""
        for fact in self.recorder.facts[first_fact:]:
            if isinstance(fact, ToolCall):
                fact.bound = Bound(None)
        for place in self.notes.places:
            place.is_unbounded |= place.first_fact >= first_fact

    def note_anchor(self, site: Site) -> None:
        if site.source is not self.program.source and self.anchor:
            self.recorder.anchors.setdefault(site, self.anchor)

    def store(self, cell: Cell[Any], held: Value | Content) -> None:
        # A handler, or a later step, does not see what is stored on a path that never runs.
        for journal in self.journals if not self.state.ruled_out_by or self.state.get(cell) is None else ():
            journal.append((cell, held))
        self.state.cells[cell] = held

    def content(self, box: Box) -> Content:
        return self.state.get(box) or Escaped("it was made on another path", Provenance())

    def update(self, box: Box, content: Content, surely: bool = True) -> None:
        self.store(box, content if surely and not box.many else self.content(box).join(content))

    def allocate(self, key: Hashable, cls: type, content: Content, definition: Definition | None = None) -> Value:
        """A new container or object. Made again at the same place, its box comes to stand for all of them."""
        place = (key, cls, isinstance(content, Items))
        box: Box | None = self.context.made.get(place)
        if box is None:
            box = self.context.made[place] = Box(cls, definition)
        if (earlier := self.state.get(box)) is not None:
            box.many, content = True, earlier.join(content)
        self.store(box, content)
        return Value((box,))

    def new_list(self, key: Hashable, values: Iterable[Value], cls: type = list) -> Value:
        return self.allocate(key, cls, Items.of(values))

    def opened(self, value: Value, objects: bool = False) -> Value:
        """`value` as an operation meets it: suspended work done, and unknown where the content is not modelled."""
        for shape in value.shapes:
            if type(shape) in _SUSPENDED or (type(shape) is Box and self._is_opaque(shape, objects)):
                return join_all(self._opened_shape(each, value, objects) for each in value.shapes)
        return value

    def _is_opaque(self, box: Box, objects: bool) -> bool:
        stored = self.state.cells.get(box) or self.state.earlier.get(box)
        return isinstance(stored, Escaped) or (box.is_object and not objects) or (stored is None and not box.declared)

    def _opened_shape(self, shape: Shape, value: Value, objects: bool) -> Value:
        if isinstance(shape, Work):
            return self.opened(_RESUMERS[Work](self, shape).under(value.provenance.control), objects)
        if isinstance(shape, Pending):
            self.recorder.misuse_coroutine(shape.ticket)
            return self.opened(shape.result, objects)
        if not isinstance(shape, Box) or not self._is_opaque(shape, objects):
            return value.narrowed([shape])
        content = self.content(shape)
        if isinstance(content, Escaped):
            return unknown(content.reason, self.provenance_of(value))
        if shape.library:
            return unknown(f"this use of a `{shape.library}` is not modelled", self.provenance_of(value))
        if shape.attributes and shape.definition:
            self.world.lost |= {shape.definition}
            return untracked(f"this use of a `{shape.definition.name}` is not modelled", self.provenance_of(value))
        return unknown(f"it is {shape.declared.describe() if shape.declared else 'a class'}", self.provenance_of(value))

    def entries(self, shape: Shape) -> Entries | None:
        content = self.state.get(shape) if isinstance(shape, Box) else None
        return content if isinstance(content, Entries) else None

    def is_emptied_by_guesses(self, box: Box) -> bool:
        content = None if box.declared or box.is_object else self.state.get(box)
        parts = [part for part in content.values() if part.shapes] if content else ()
        return bool(parts) and all(part.is_placeholder for part in parts)

    def provenance_of(self, *values: Value) -> Provenance:
        """The provenance of something computed from these values and all that they hold."""
        return derived([whole_provenance(self.state, value) for value in values])

    def freeze(self, value: Value, site: Site) -> Snapshot:
        return freeze(self.state, value, site)

    def failure(self, provenance: Provenance) -> Value:
        """What a failing operation gives, so that nothing cascades from it."""
        guessed = provenance.with_origins(provenance.origins | self.state.ruled_out_by)
        # Concurrent work may be analysed again with more to see, and what fails for now must not blur that.
        return Value((self.state.off_schema or (OFF_SCHEMA if self.run else AFTER_FAILURE),), guessed)
