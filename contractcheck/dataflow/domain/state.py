"""What is known at one point of the program: variables and boxes, and how that point was reached."""

from collections.abc import Hashable, Iterable
from typing import Any, Protocol, TypeVar

from contractcheck.dataflow.domain.control import Condition
from contractcheck.dataflow.domain.provenance import NO_ORIGINS, NO_TAINTS, Origins
from contractcheck.dataflow.domain.values import Value
from contractcheck.shapes.shape import Unknown

T = TypeVar("T", covariant=True)


class Cell(Protocol[T]):
    """A variable or a box. `initial` is what it holds before the program stores anything."""

    @property
    def initial(self) -> T | None: ...


class Variable:
    __slots__ = ("initial", "name")

    def __init__(self, name: str, initial: Value | None = None) -> None:
        self.name = name
        self.initial = initial


class Scope:
    """One activation of a function, class body or comprehension; with no parent, the module."""

    __slots__ = ("captured", "for_closures", "global_names", "parent", "root", "variables")

    def __init__(
        self, parent: "Scope | None", own_names: Iterable[str] = (), global_names: frozenset[str] = frozenset()
    ) -> None:
        self.parent = parent
        # The module's scope.
        self.root: Scope = parent.root if parent else self
        self.global_names = global_names
        self.variables = {name: Variable(name) for name in own_names}
        # Whether a closure may read the variables after the activation has ended.
        self.captured = False
        # A method does not see the variables of its class body.
        self.for_closures = self

    def local(self, name: str) -> Variable | None:
        """The variable that `name` means here, unless that is a global."""
        scope = self
        while scope.parent is not None and name not in scope.global_names:
            if name in scope.variables:
                return scope.variables[name]
            scope = scope.parent
        return None


class Context:
    """A chain of calls and unrolled iterations. What is made in it keeps its identity over a loop's passes."""

    __slots__ = ("made",)

    def __init__(self) -> None:
        self.made: dict[Hashable, Any] = {}

    def enter(self, key: Hashable) -> "Context":
        if key not in self.made:
            self.made[key] = Context()
        return self.made[key]  # type: ignore[no-any-return]


class State:
    __slots__ = (
        "alive",
        "cells",
        "condition",
        "control",
        "earlier",
        "forks",
        "guarded_by",
        "maybe_called",
        "off_schema",
        "printed",
        "ruled_out_by",
        "surely_called",
    )

    def __init__(self, earlier: dict[Cell[Any], Any], called: tuple[int, int]) -> None:
        self.alive = True
        # What earlier steps of a session left is shared and never copied, so a step costs the same however late.
        self.earlier = earlier
        self.cells: dict[Cell[Any], Any] = {}
        self.control: Origins = NO_ORIGINS
        self.condition: Condition | None = None
        # On a path that the schemas rule out: what a failing operation gives there, in place of a finding.
        self.off_schema: Unknown | None = None
        # The guesses whose missing keeps this path from running, and those whose missing lets it run.
        self.ruled_out_by = self.guarded_by = NO_TAINTS
        # How many tests with an open outcome lie on the way here.
        self.forks = 0
        # The prints that may have been the last so far.
        self.printed: frozenset[Hashable] = frozenset()
        # Bit sets of invocation numbers.
        self.maybe_called, self.surely_called = called

    @property
    def is_real(self) -> bool:
        """Whether a run can get here if the registry is true."""
        return self.alive and self.off_schema is None and not self.ruled_out_by

    def get(self, cell: Cell[T]) -> T | None:
        found = self.cells.get(cell)
        if found is None:
            found = self.earlier.get(cell)
        return cell.initial if found is None else found

    def has_stored(self, cell: Cell[Any]) -> bool:
        return cell in self.cells or cell in self.earlier

    def copy(self) -> "State":
        twin = State.__new__(State)
        twin.alive, twin.earlier, twin.cells = self.alive, self.earlier, self.cells.copy()
        twin.control, twin.off_schema, twin.printed = self.control, self.off_schema, self.printed
        twin.maybe_called, twin.surely_called = self.maybe_called, self.surely_called
        twin.forks, twin.condition = self.forks, self.condition
        twin.ruled_out_by, twin.guarded_by = self.ruled_out_by, self.guarded_by
        return twin

    def ended(self) -> "State":
        """The state after a jump: nothing that follows is reached."""
        dead = self.copy()
        dead.alive = False
        return dead

    def absorb_cell(self, cell: Cell[Any], theirs: Any, widen: bool = False) -> bool:
        mine = self.get(cell)
        joined = self.cells[cell] = theirs if mine is None else mine.join(theirs, widen)
        return mine is not None and joined is not mine
