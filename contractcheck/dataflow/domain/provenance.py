"""Where a value comes from."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from contractcheck.immutable import immutable
from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import Path, dotted
from contractcheck.shapes.shape import Shapes

MAX_PATH = 8
MAX_TRAIL = 4
MAX_ORIGINS = 128
MAX_TAINTS = 32


class Origin:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Invocation:
    """One call of a tool: a site, reached by one chain of calls and unrolled iterations."""

    tool: Tool
    site: Site
    # Counts up through a session, in order of first execution.
    number: int
    repeats: bool
    # Whether the callee only bears the tool's name.
    is_assumed: bool = False
    _outputs: dict[Path, "Output"] = field(default_factory=dict)

    def output(self, path: Path = ()) -> "Output":
        path = path[:MAX_PATH]
        if (found := self._outputs.get(path)) is None:
            found = self._outputs[path] = Output(self, path)
        return found


@dataclass(slots=True, eq=False)
class Output(Origin):
    """A place in a tool's result."""

    call: Invocation
    path: Path
    # What the schema allows there, before any narrowing.
    declared: Shapes = ()

    def below(self, step: Hashable) -> "Output":
        return self.call.output((*self.path, step))

    def is_within(self, places: "Collection[Output]") -> bool:
        return any(self.call is place.call and self.path[: len(place.path)] == place.path for place in places)

    def __str__(self) -> str:
        return f"{self.call.tool.python_name}(){dotted(self.path)}"


@immutable()
class ProgramLiteral(Origin):
    """A literal of the program."""

    site: Site
    value: object = field(compare=False)


@immutable()
class Opaque(Origin):
    """Something that the analysis cannot see into: the clock, a host's variable, code that it does not model."""

    reason: str


@immutable()
class Untracked(Opaque):
    """Something that may be, or hold, a tool or its result: what is done with it is left open, never passed."""


@immutable()
class Undefined(Opaque):
    """What a name gives that nothing binds."""

    name: str


@immutable()
class Assumed(Opaque):
    """A field's default, in an object that was made from a result which never has that field."""


@dataclass(slots=True, eq=False)
class Taint(Origin):
    """The mark of a use of a result whose outcome the schema fixes, such as a `.get` of a key that is not declared.

    Among a value's origins it says that the value is made of that outcome; in its control, that the outcome chose it.
    """

    site: Site
    # The key that was guessed; None where the guess was about the kind or the value.
    key: Hashable
    # Whether the program only asks what kind of value it has, and so expects either outcome.
    tests_kind: bool
    # The marked fact.
    use: Any
    # The earlier guesses for which this one is a fallback.
    follows: "Taints"
    # What the program took in the guess's place, and the constants that it compared the outcome with.
    alternatives: set[Output] = field(default_factory=set)
    compared_with: set[Hashable] = field(default_factory=set)

    @property
    def is_a_guess(self) -> bool:
        """Whether it is about where the data is, so that other data can stand in; a comparison is about its value."""
        return self.key is not None or self.tests_kind

    def empty_siblings(self, control: Iterable[Origin], use: Any = None) -> list[Output]:
        """The declared fields, of the record that is guessed at, that a path has found missing or empty.

        One place may be reached with the results of several calls; `use` tells which is meant.
        """
        records = {(output.call, output.path) for output in (use or self.use).subject.provenance.outputs}
        empty = (origin.output for origin in control if isinstance(origin, Absence))
        return [output for output in empty if output.path and (output.call, output.path[:-1]) in records]


@immutable()
class Omission(Origin):
    """In the control of a container that lacks a part, since the guess for that part missed."""

    taint: Taint


@immutable()
class Absence(Origin):
    """In the control of a path on which a declared part of a result was found missing, null or empty."""

    output: Output


@immutable()
class Caught(Origin):
    """In the control of a handler: this call may be what raised."""

    call: Invocation
    catches_type_errors: bool


@immutable()
class KeyOf(Origin):
    """A key that a bare loop over a tool's record or mapping yields. Fair data, until it is used as a row."""

    site: Site


@immutable()
class Rendering(Origin):
    """In a text that holds a tool's record as `str` writes it."""

    site: Site
    # Its snapshot.
    record: Any = field(compare=False)


@immutable()
class LeakedVariable(Origin):
    """What a loop's variable still holds after the loop has run to its end."""

    name: str
    site: Site
    loop: Site
    # False for a variable that the loop's body assigns.
    is_loop_variable: bool


class Step(NamedTuple):
    """A place on the way from producer to consumer."""

    site: Site
    note: str


Origins = frozenset[Origin]
AnOrigin = TypeVar("AnOrigin", bound=Origin)

Taints = frozenset[Taint]
NO_ORIGINS: Origins = frozenset()
NO_TAINTS: Taints = frozenset()


class _TooMany(Opaque):
    """Nearly every set of origins is asked for it, so it is hashed by identity, which takes no call."""

    __slots__ = ()
    __hash__ = object.__hash__


TOO_MANY = _TooMany("it has too many sources to follow")


@immutable()
class Provenance:
    # What the value is made of, and what decided that it is this value and not another.
    origins: Origins = NO_ORIGINS
    control: Origins = NO_ORIGINS
    # True while the value is one of its origins, unchanged.
    copied: bool = True
    trail: tuple[Step, ...] = ()

    def of_kind(self, kind: type[AnOrigin]) -> list[AnOrigin]:
        return [origin for origin in self.origins if isinstance(origin, kind)]

    def has(self, kind: type[Origin] | tuple[type[Origin], ...]) -> bool:
        for origin in self.origins:  # noqa: SIM110  (a generator costs three times as much, and this is hot)
            if isinstance(origin, kind):
                return True
        return False

    @property
    def outputs(self) -> list[Output]:
        """The tool results that the value is made of, in a stable order."""
        if len(self.origins) != 1:
            return in_order(self.origins)
        (only,) = self.origins
        return [only] if type(only) is Output else []

    @property
    def leaked_variables(self) -> list[LeakedVariable]:
        return [origin for origin in self.influences if isinstance(origin, LeakedVariable)]

    @property
    def taints(self) -> Taints:
        influences = self.influences
        return taints_among(influences) if Taint in map(type, influences) else NO_TAINTS

    @property
    def influences(self) -> Origins:
        return self.origins | self.control if self.control else self.origins

    def join(self, other: "Provenance") -> "Provenance":
        """Returns `self` itself when `other` adds nothing, which is how a fixpoint is recognised."""
        if self is other or (
            other.origins <= self.origins and other.control <= self.control and self.copied <= other.copied
        ):
            return self
        origins, control = bounded(self.origins | other.origins), bounded(self.control | other.control)
        copied = self.copied and other.copied
        if origins == self.origins and control == self.control and copied == self.copied:
            return self
        return Provenance(origins, control, copied, self.trail or other.trail)

    def under(self, control: Origins) -> "Provenance":
        if control <= self.control:
            return self
        return Provenance(self.origins, bounded(self.control | control), self.copied, self.trail)

    def with_origins(self, origins: Origins) -> "Provenance":
        return Provenance(origins, self.control, self.copied, self.trail)

    def adding(self, origin: Origin) -> "Provenance":
        return Provenance(self.origins | {origin}, self.control, self.copied, self.trail)

    def without(self, origins: Origins) -> "Provenance":
        return Provenance(self.origins - origins, self.control - origins, self.copied, self.trail)

    def through(self, step: Step) -> "Provenance":
        """The producer and the latest steps are kept."""
        trail = self.trail if len(self.trail) < MAX_TRAIL else (self.trail[0], *self.trail[2:])
        return Provenance(self.origins, self.control, self.copied, (*trail, step))


NOWHERE = Provenance()


def derived(parts: Iterable[Provenance]) -> Provenance:
    origins: set[Origin] = set()
    control: set[Origin] = set()
    trail: tuple[Step, ...] = ()
    for part in parts:
        origins |= part.origins
        control |= part.control
        trail = trail or part.trail
    return Provenance(bounded(frozenset(origins)), bounded(frozenset(control)), False, trail)


def bounded(origins: Origins) -> Origins:
    """Keeps the cost of an operation from growing with the program: of many origins, the latest of each sort stays."""
    if len(origins) <= MAX_ORIGINS and TOO_MANY not in origins:
        return origins
    latest: dict[object, tuple[int, Origin]] = {}
    for origin in origins:
        output = origin.output if isinstance(origin, Absence) else origin
        if isinstance(output, Output):
            sort, number = (type(origin), output.call.tool, output.path), output.call.number
            if sort not in latest or latest[sort][0] < number:
                latest[sort] = number, origin
    marks = [origin for origin in origins if isinstance(origin, Taint | Omission)]
    if len(marks) > MAX_TAINTS:
        marks = sorted(marks, key=lambda mark: (mark if isinstance(mark, Taint) else mark.taint).site.span)[:MAX_TAINTS]
    untracked = sorted((origin for origin in origins if type(origin) is Untracked), key=lambda each: each.reason)
    return frozenset([TOO_MANY, *untracked[:1], *marks, *(origin for _, origin in latest.values())])


def in_order(origins: Iterable[Origin]) -> list[Output]:
    found = [origin for origin in origins if type(origin) is Output]
    return sorted(found, key=lambda output: (output.call.number, dotted(output.path))) if len(found) > 1 else found


def guesses_among(origins: Origins) -> Taints:
    """The taints, and those of the omissions."""
    return taints_among(origins).union(origin.taint for origin in origins if type(origin) is Omission)


def without_guesses(origins: Origins) -> Origins:
    return frozenset([origin for origin in origins if not isinstance(origin, Taint | Omission)])


def taints_among(origins: Origins) -> Taints:
    return frozenset([origin for origin in origins if type(origin) is Taint])
