"""Work that runs later than it is written, or side by side with other work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.control import Count
from contractcheck.dataflow.domain.heap import ITERATOR, Box
from contractcheck.dataflow.domain.state import Cell, Context, Scope, State, Variable
from contractcheck.dataflow.domain.values import NOTHING, Value
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Shape

Journal = list[tuple[Cell[Any], Any]]

# What a piece of work has come to on a path where it has not begun.
UNSTARTED = Value((type("Unstarted", (Shape,), {})(),))


@dataclass(eq=False)
class Place:
    """Where the machine stood when work was put off. That, and not where it runs, says how often it can."""

    program: n.Module
    scope: Scope
    context: Context
    repetitions: list[Count]
    loops: list[Any]
    first_fact: int
    is_unbounded: bool = False


class Work(Shape):
    """A coroutine or a generator. Each time that the program comes by, it is set up anew."""

    place: Place
    state: State
    arguments: Sequence[Passed]
    # Given the machine and the arguments, does the work.
    body: Callable[[Any, Sequence[Passed]], Value]

    def __init__(self, site: Site, name: str, is_generator: bool) -> None:
        self.site, self.name, self.is_generator = site, name, is_generator
        # The values of the arguments, what the work has come to, and what a generator has been sent.
        self.given, self.outcome, self.sent = Box(tuple), Variable(name), Variable(name)

    @property
    def python_type(self) -> type | None:
        return ITERATOR if self.is_generator else None

    def describe(self) -> str:
        return "a generator" if self.is_generator else "a coroutine"


@dataclass(eq=False)
class Run:
    """Work that goes on beside the code that started it, in an order that is not known."""

    site: Site
    body: Callable[[], Value]
    # What it is given, and the run that started it.
    given: Sequence[Value]
    parent: "Run | None"
    place: Place
    frames: list[Any]
    tries: list[n.Try]
    # The state at its start, joined with what others have stored since: up to `joined` in the program's journal.
    view: State
    joined: int
    is_generator: bool = False
    # Whether it stands for several, which see each other's stores.
    is_many: bool = False
    is_active: bool = False
    # What it may read, and how far the journal has been searched for stores to that.
    reads: dict[Cell[Any], None] = field(default_factory=dict)
    searched: int = 0
    # Of its latest analysis: the stores, the last state, the result and the facts.
    stores: Journal = field(default_factory=list)
    end: State | None = None
    result: Value = NOTHING
    facts: list[Any] | None = None
    # Whether others have stored to what it reads.
    is_disturbed: bool = False
    # Whether a generator has turned out to yield more than was last taken from it.
    is_outgrown: bool = False
