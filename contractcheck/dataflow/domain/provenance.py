"""Where a value comes from."""

from collections.abc import Hashable, Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import Path, dotted
from contractcheck.shapes.shape import Shapes

MAX_PATH = 8
MAX_TRAIL = 4
MAX_ORIGINS = 256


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
    _outputs: dict[Path, "Output"] = field(default_factory=dict)

    def output(self, path: Path = ()) -> "Output":
        path = path[:MAX_PATH]
        if path not in self._outputs:
            self._outputs[path] = Output(self, path)
        return self._outputs[path]


@dataclass(slots=True, eq=False)
class Output(Origin):
    """A place in a tool's result."""

    call: Invocation
    path: Path
    # What the schema allows there, before any narrowing.
    declared: Shapes = ()

    def below(self, step: Hashable) -> "Output":
        return self.call.output((*self.path, step))

    def __str__(self) -> str:
        return f"{self.call.tool.python_name}(){dotted(self.path)}"


@dataclass(frozen=True, slots=True)
class ProgramLiteral(Origin):
    """A literal of the program."""

    site: Site
    value: object = field(compare=False)


@dataclass(frozen=True, slots=True)
class Opaque(Origin):
    """Something that the analysis cannot see into: the clock, a host's variable, code that it does not model."""

    reason: str


@dataclass(frozen=True, slots=True)
class Taint(Origin):
    """The outcome of a test or read that the schema fixes in advance. Harmless until it reaches something."""

    site: Site


@dataclass(frozen=True, slots=True)
class KeyOf(Origin):
    """A key that a bare loop over a tool's record or mapping yields. Fair data, until it is used as a row."""

    site: Site


@dataclass(frozen=True, slots=True)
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

NO_ORIGINS: Origins = frozenset()
_MANY_LITERALS = Opaque("it is made of too many literals to follow")


class Provenance(NamedTuple):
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
        return in_order(self.origins)

    @property
    def leaked_variables(self) -> list[LeakedVariable]:
        return [origin for origin in self.influences if isinstance(origin, LeakedVariable)]

    @property
    def influences(self) -> Origins:
        return self.origins | self.control if self.control else self.origins

    def join(self, other: "Provenance") -> "Provenance":
        """Returns `self` itself when `other` adds nothing, which is how a fixpoint is recognised."""
        if self is other or (
            other.origins <= self.origins and other.control <= self.control and self.copied <= other.copied
        ):
            return self
        origins, copied = self.origins | other.origins, self.copied and other.copied
        if (len(origins) > MAX_ORIGINS or _MANY_LITERALS in origins) and other.has(ProgramLiteral):
            origins = _without_literals(origins)
            if origins == self.origins and other.control <= self.control and copied == self.copied:
                return self
        return Provenance(origins, self.control | other.control, copied, self.trail or other.trail)

    def under(self, control: Origins) -> "Provenance":
        return (
            self
            if control <= self.control
            else Provenance(self.origins, self.control | control, self.copied, self.trail)
        )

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
    bounded = _without_literals(origins) if len(origins) > MAX_ORIGINS else frozenset(origins)
    return Provenance(bounded, frozenset(control), False, trail)


def _without_literals(origins: Set[Origin]) -> Origins:
    """Keeps the cost of each operation on a value from growing with the length of the program."""
    kept = [origin for origin in origins if type(origin) is not ProgramLiteral]
    return frozenset([*kept, _MANY_LITERALS] if len(kept) < len(origins) else kept)


def in_order(origins: Iterable[Origin]) -> list[Output]:
    found = [origin for origin in origins if isinstance(origin, Output)]
    return sorted(found, key=lambda output: (output.call.number, dotted(output.path))) if len(found) > 1 else found


def taints_among(origins: Origins) -> frozenset[Taint]:
    return frozenset(origin for origin in origins if isinstance(origin, Taint))
