"""What the machine keeps besides its state: for a loop, a call, a step, and a session."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from contractcheck.dataflow.domain.callables import Closure
from contractcheck.dataflow.domain.heap import Box, Definition
from contractcheck.dataflow.domain.provenance import Origin, Taints
from contractcheck.dataflow.domain.state import Cell, Scope, State, Variable
from contractcheck.dataflow.domain.suspension import Place, Run, Work
from contractcheck.dataflow.domain.values import NOTHING, Value
from contractcheck.dataflow.facts import Fact, Misuse, Rebinding
from contractcheck.hosts.host import Host
from contractcheck.program import nodes as n
from contractcheck.program.source import Site, Source
from contractcheck.registry.registry import Registry
from contractcheck.shapes.shape import Shape

# Given a module's name as it is imported, and the file that imports it.
ModuleFinder = Callable[[str, Source], n.Module | None]


@dataclass
class Loop:
    site: Site
    breaks: list[State] = field(default_factory=list)
    continues: list[State] = field(default_factory=list)


@dataclass
class Frame:
    function: n.Function | None
    closure: Closure | None = None
    returns: list[tuple[State, Value]] = field(default_factory=list)
    yielded: Value = NOTHING
    # Whether a deeper call of the function was left out.
    recurs: bool = False
    # For a generator that something drives step by step: given what is yielded, it gives what is sent back.
    driver: Callable[[Value], Value] | None = None


@dataclass
class Summary:
    """All the deeper calls of a recursive function at once: what they are given, and what they give."""

    arguments: dict[str, Value]
    is_real: bool
    result: Value = NOTHING
    stores: dict[Cell[Any], Any] = field(default_factory=dict)
    recurs: bool = False
    has_grown: bool = False


@dataclass
class World:
    """What outlives a step of a session."""

    registry: Registry
    host: Host
    is_session: bool = False
    find_module: ModuleFinder | None = None
    module: Scope = field(default_factory=lambda: Scope(None))
    cells: dict[Cell[Any], Any] = field(default_factory=dict)
    invocations: int = 0
    # Bit sets of the invocations that may have, and that surely have, run in earlier steps.
    called: tuple[int, int] = (0, 0)
    # Set once names can appear that the program does not bind in plain sight.
    hidden_names: str | None = None
    # The sites where the program has taken over a tool's name.
    replaced: dict[Variable, tuple[Site, Rebinding]] = field(default_factory=dict)
    # What library code with no model has been given to read, by the reason that marks all that came back from it.
    lent: tuple[tuple[str, Value], ...] = ()
    # How often code with no model has run.
    unseen_calls: int = 0
    # The file objects through which the program has written, by their path.
    files: Mapping[Hashable, Value] = field(default_factory=dict)
    # Whether the program has a class or an object with a definition, so that operations need to look for them.
    has_classes: bool = False
    has_renderings: bool = False
    has_leaked_variables: bool = False
    # The classes whose objects have gone where they are not followed, and the names that code unseen may change.
    lost: frozenset[Definition] = frozenset()
    volatile: frozenset[str] = frozenset()

    def for_a_step(self) -> "World":
        """A copy that a step may change."""
        world = object.__new__(World)
        vars(world).update(vars(self), replaced=dict(self.replaced))
        return world


@dataclass(slots=True)
class Notes:
    """What the interpreter keeps for its own later use."""

    defined: dict[n.Function, Closure] = field(default_factory=dict)
    entered: set[n.Function] = field(default_factory=set)
    # The methods of classes that are not modelled.
    hidden: set[n.Function] = field(default_factory=set)
    # The undecorated methods that take `self`, each with its class.
    methods: dict[n.Function, tuple[n.Class, Closure]] = field(default_factory=dict)
    # Calls of what is no tool, on something that may hold tools: the place, the name, and the setting for the holder.
    strangers: dict[tuple[Site, str, str], None] = field(default_factory=dict)
    names_read: set[str] = field(default_factory=set)
    assigned: dict[n.Assign, Value] = field(default_factory=dict)
    # Expressions that stand as statements.
    discarded: set[Site] = field(default_factory=set)
    # Literals that a test with an open outcome has looked at: the program may have weeded out the bad ones.
    vetted: set[Origin] = field(default_factory=set)
    # The objects that code has had which may call their special methods, and the methods seen to be called on each.
    touched: dict[Box, None] = field(default_factory=dict)
    served: set[tuple[Box, str]] = field(default_factory=set)
    raised: list[Value] = field(default_factory=list)
    # Where work was put off, the work that has not begun, and the concurrent work that may still be going on.
    places: list[Place] = field(default_factory=list)
    unstarted: dict[Work, None] = field(default_factory=dict)
    runs: dict[Hashable, Run] = field(default_factory=dict)
    # The driver for the generator that is about to be entered.
    driver: Callable[[Value], Value] | None = None
    summaries: dict[Closure, Summary] = field(default_factory=dict)
    # For each misuse that raises, how many undecided tests stood before it.
    forks_before: dict[Fact, int] = field(default_factory=dict)
    loops_over_keys: dict[Site, Misuse] = field(default_factory=dict)
    # The uses that have raised into a handler, and the `try` statements whose body has also run to its end.
    caught: dict[n.Try, Taints] = field(default_factory=dict)
    completed: set[n.Try] = field(default_factory=set)
    # The dict behind each view of keys or values.
    viewed: dict[Shape, Value] = field(default_factory=dict)
    # The variables of loops over a record's keys, each with the one that holds the key's value.
    key_variables: dict[Variable, Variable | None] = field(default_factory=dict)
    # What was last assigned to the variable that takes the answer.
    answer_site: Site | None = None
    words: frozenset[object] | None = None
    modules: dict[Source, Scope] = field(default_factory=dict)
    picked_apart: set[Origin] = field(default_factory=set)
    unbound_reads: int = 0
    uses_results: bool = False
    has_cut_recursion: bool = False
    cut_short: set[Site] = field(default_factory=set)
