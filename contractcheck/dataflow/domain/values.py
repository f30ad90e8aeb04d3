"""Abstract values: a bounded union of shapes, with provenance beside it."""

from collections.abc import Hashable, Iterable

from contractcheck.dataflow.domain.provenance import (
    NOWHERE,
    Absence,
    Omission,
    Opaque,
    Origins,
    Output,
    Provenance,
    Taint,
    Taints,
    Untracked,
)
from contractcheck.immutable import immutable
from contractcheck.shapes.shape import AFTER_FAILURE, NONE, Const, Scalar, Shape, Shapes, Unknown

MAX_CONSTANTS = 24
MAX_SHAPES = 128
_CONSTANTS_KEPT_IN_A_LOOP = 3

# What a value is on a path that the schemas rule out. It gives way to any real shape when paths meet.
OFF_SCHEMA = Unknown("the schema rules this path out")
# Stands for all the shapes of a union past the limit, so that a growing list does not make each use of it slower.
_TOO_VARIED = Unknown("it is one of too many values to follow")
# An exception that the program did not make. It holds no tool's data.
RAISED = Unknown("an exception is not modelled")


@immutable()
class Value:
    shapes: Shapes
    provenance: Provenance = NOWHERE
    # What tests have shown about single fields, as after `if r["k"]:`.
    tested: tuple[tuple[Hashable, Shapes], ...] = ()

    @property
    def constant(self) -> Const | None:
        return self.shapes[0] if len(self.shapes) == 1 and isinstance(self.shapes[0], Const) else None

    @property
    def unknown(self) -> Unknown | None:
        for shape in self.shapes:
            if isinstance(shape, Unknown):
                return shape
        return None

    @property
    def may_be_a_result(self) -> bool:
        return self.provenance.has((Output, Untracked))

    @property
    def is_placeholder(self) -> bool:
        """Whether it stands for what a container or a variable would hold, had a guess been right."""
        return (
            self.shapes == (OFF_SCHEMA,) and self.provenance.has((Taint, Omission)) and not self.provenance.has(Output)
        )

    def narrowed(self, shapes: Iterable[Shape]) -> "Value":
        return Value(tuple(shapes), self.provenance, self.tested)

    def with_provenance(self, provenance: Provenance) -> "Value":
        return self if provenance is self.provenance else Value(self.shapes, provenance, self.tested)

    def under(self, control: Origins) -> "Value":
        return self.with_provenance(self.provenance.under(control)) if control else self

    def join(self, other: "Value", widen: bool = False) -> "Value":
        """Returns `self` itself when `other` adds nothing."""
        if self is other or not other.shapes:
            return self
        if not self.shapes:
            return other
        if self.provenance is not other.provenance:
            self, other = _in_view_of(self, other), _in_view_of(other, self)
            if not self.shapes or not other.shapes:
                return self if self.shapes else other
        shapes = _union(self.shapes, other.shapes, widen)
        provenance = self.provenance.join(other.provenance)
        tested = self.tested if not self.tested or self.tested == other.tested else ()
        if shapes is self.shapes and provenance is self.provenance and tested is self.tested:
            return self
        return Value(shapes, provenance, tested)


NOTHING = Value(())
NONE_VALUE = Value((NONE,))


def join_all(values: Iterable[Value]) -> Value:
    joined = NOTHING
    for value in values:
        joined = value if joined is NOTHING and value.shapes else joined.join(value)
    return joined


def constant(value: object, provenance: Provenance = NOWHERE) -> Value:
    return Value((Const(value),), provenance)


def unknown(reason: str, provenance: Provenance = NOWHERE) -> Value:
    """A value that may be anything, and may come from anywhere besides `provenance`."""
    return Value(
        (Unknown(reason),),
        Provenance(provenance.origins | {Opaque(reason)}, provenance.control, False, provenance.trail),
    )


def untracked(reason: str, provenance: Provenance = NOWHERE) -> Value:
    """An unknown value that may also be a tool, or a tool's result."""
    return unknown(reason, provenance.adding(Untracked(reason)))


def placeholder(marks: Origins) -> Value:
    return Value((OFF_SCHEMA,), Provenance(marks, copied=False))


def _in_view_of(value: Value, other: Value) -> Value:
    """What is left of a missed guess once `other` is known to be an alternative to it."""
    provenance = value.provenance
    if value.shapes[0] is OFF_SCHEMA and value.is_placeholder and not other.is_placeholder:
        taints = provenance.taints
        if not all(taint.is_a_guess for taint in taints):
            return value
        if outputs := other.provenance.of_kind(Output):
            recover(taints, outputs)
            return NOTHING
        if not other.constant:
            return placeholder(provenance.origins - taints | frozenset(map(Omission, taints)))
    if Absence in map(type, provenance.control) and (taints := provenance.taints) and not provenance.has(Output):
        # It is a fallback for when a declared field is empty, and `other` is that field.
        empty = {origin.output for origin in provenance.control if isinstance(origin, Absence)}
        if outputs := [output for output in other.provenance.of_kind(Output) if output.is_within(empty)]:
            recover(taints, outputs)
            return value.with_provenance(provenance.without(taints))
    return value


def recover(taints: Taints, alternatives: list[Output]) -> None:
    for taint in taints:
        taint.alternatives.update(alternatives)


def is_settled(shape: Shape) -> bool:
    """Whether an unknown only stands in for a failure or a ruled-out path, and so leaves nothing to decide."""
    return shape is AFTER_FAILURE or shape is OFF_SCHEMA


def _union(left: Shapes, right: Shapes, widen: bool) -> Shapes:
    if left[0] is OFF_SCHEMA and len(left) == 1 and right[0] is not OFF_SCHEMA:
        return right
    added = [shape for shape in right if not _covers(left, shape)]
    if not added or left[0] is _TOO_VARIED:
        return left
    if len(left) + len(added) > MAX_SHAPES or _TOO_VARIED in added:
        return (_TOO_VARIED, left[0])
    shapes = [*left, *added]
    for cls in dict.fromkeys(shape.python_type for shape in added if isinstance(shape, Const | Scalar)):
        if cls is None or cls is type(None):
            continue
        constants = [shape for shape in shapes if isinstance(shape, Const) and type(shape.value) is cls]
        most = MAX_CONSTANTS if not widen else _CONSTANTS_KEPT_IN_A_LOOP if cls in (str, bool) else 1
        if constants and (len(constants) > most or Scalar(cls) in shapes):
            shapes = [shape for shape in shapes if shape not in constants and shape != Scalar(cls)] + [Scalar(cls)]
    return tuple(shapes)


def _covers(union: Shapes, shape: Shape) -> bool:
    if shape is OFF_SCHEMA or shape in union:
        return True
    if isinstance(shape, Unknown):
        return any(isinstance(each, Unknown) for each in union)
    return isinstance(shape, Const) and Scalar(type(shape.value)) in union


@immutable()
class Pending(Shape):
    """A coroutine whose work has been analysed, as a tool's is at the call. Awaiting it only unwraps `result`."""

    ticket: Hashable
    result: Value

    def describe(self) -> str:
        return "a coroutine"
