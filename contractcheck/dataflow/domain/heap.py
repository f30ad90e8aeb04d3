"""Containers and objects. A `Box` is an identity; what it holds at a point of the program is in the state."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import GeneratorType
from typing import NamedTuple

from contractcheck.dataflow.domain.control import Count
from contractcheck.dataflow.domain.provenance import NO_TAINTS, Omission, Output, Provenance, Taints
from contractcheck.dataflow.domain.values import NOTHING, Value, join_all
from contractcheck.immutable import immutable
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import Record, Shape

MAX_EXACT = 64

ITERATOR: type = GeneratorType
KEYS_VIEW: type = type({}.keys())
VALUES_VIEW: type = type({}.values())
ITEMS_VIEW: type = type({}.items())


@immutable(eq=False)
class Items:
    """The content of a list, tuple, set or iterator: each element if they are all known, and what any one is."""

    exact: tuple[Value, ...] | None
    element: Value
    # Where they are not all known: how many there can be.
    at_most: Count = None

    @property
    def bound(self) -> Count:
        return self.at_most if self.exact is None else len(self.exact)

    @classmethod
    def of(cls, values: Iterable[Value]) -> "Items":
        exact = tuple(values)
        return cls(exact if len(exact) <= MAX_EXACT else None, join_all(exact), len(exact))

    @classmethod
    def any_number_of(cls, element: Value, at_most: Count = None) -> "Items":
        return cls(None if element.shapes else (), element, at_most)

    @property
    def ruled_out_by(self) -> Taints:
        """The guesses but for which it would have elements, if it has none."""
        return self.element.provenance.taints if self.element.is_placeholder else NO_TAINTS

    def __add__(self, other: "Items") -> "Items":
        if (missed := other.ruled_out_by) and self.element.shapes and not self.element.is_placeholder:
            element = self.element.under(frozenset(Omission(each) if each.is_a_guess else each for each in missed))
        else:
            element = self.element.join(other.element)
        if self.exact is None or other.exact is None or len(self.exact) + len(other.exact) > MAX_EXACT:
            return Items(None, element)
        return Items(self.exact + other.exact, element)

    def map(self, change: Callable[[Value], Value]) -> "Items":
        return (
            Items(None, change(self.element), self.at_most) if self.exact is None else Items.of(map(change, self.exact))
        )

    def shuffled(self) -> "Items":
        """The same elements in an order that is not known."""
        return self if self.exact is None else Items((self.element,) * len(self.exact), self.element)

    def some(self) -> "Items":
        return Items.any_number_of(self.element)

    def subset(self) -> "Items":
        return Items.any_number_of(self.element, self.bound)

    def join(self, other: "Content", widen: bool = False) -> "Content":
        if not isinstance(other, Items):
            return other
        element = self.element.join(other.element, widen)
        if self.exact is None or other.exact is None or len(self.exact) != len(other.exact):
            bounds = {self.bound, other.bound} - {0}
            at_most = bounds.pop() if len(bounds) == 1 else None
            is_same = self.exact is None and element is self.element and at_most == self.at_most
            return self if is_same else Items(None, element, at_most)
        exact = tuple(mine.join(theirs, widen) for mine, theirs in zip(self.exact, other.exact, strict=True))
        return self if all(new is old for new, old in zip(exact, self.exact, strict=True)) else Items(exact, element)

    def values(self) -> Iterable[Value]:
        return (self.element,)


EMPTY = Items((), NOTHING)


@immutable(eq=False)
class Entries:
    """The content of a dict, or an object's attributes: known keys, and what any further key and value are."""

    fields: Mapping[Hashable, Value] = field(default_factory=dict)
    optional: frozenset[Hashable] = frozenset()
    rest_key: Value = NOTHING
    rest: Value = NOTHING
    # A defaultdict's factory.
    factory: Value | None = None
    # For a tool's record or a copy of one: where it is from, and its schema.
    declared: tuple[Output, Record] | None = None

    @property
    def is_closed(self) -> bool:
        return not self.rest.shapes

    def with_field(self, key: Hashable, value: Value, surely: bool = True) -> "Entries":
        if surely:
            return replace(self, fields={**self.fields, key: value}, optional=self.optional - {key})
        merged = self.fields.get(key, self.rest).join(value)
        optional = self.optional if key in self.fields else self.optional | {key}
        return replace(self, fields={**self.fields, key: merged}, optional=optional)

    def with_any(self, key: Value, value: Value) -> "Entries":
        """After a store under a key that is not known, and so may be any of the known ones."""
        fields = {name: held.join(value) for name, held in self.fields.items()}
        return replace(self, fields=fields, rest_key=self.rest_key.join(key), rest=self.rest.join(value))

    def without(self, key: Hashable) -> "Entries":
        fields = {name: held for name, held in self.fields.items() if name != key}
        return replace(self, fields=fields, optional=self.optional - {key})

    def updated(self, other: "Entries") -> "Entries":
        merged = self if other.is_closed else self.with_any(other.rest_key, other.rest)
        for key, value in other.fields.items():
            merged = merged.with_field(key, value, surely=key not in other.optional)
        return replace(merged, declared=self.declared or other.declared)

    def join(self, other: "Content", widen: bool = False) -> "Content":
        if not isinstance(other, Entries):
            return other
        fields = {
            key: self.fields.get(key, self.rest).join(other.fields.get(key, other.rest), widen)
            for key in {**self.fields, **other.fields}
        }
        optional = self.optional | other.optional | (self.fields.keys() ^ other.fields.keys())
        rest_key, rest = self.rest_key.join(other.rest_key, widen), self.rest.join(other.rest, widen)
        same_fields = all(value is self.fields.get(key) for key, value in fields.items())
        if same_fields and optional == self.optional and rest_key is self.rest_key and rest is self.rest:
            return self
        return Entries(fields, optional, rest_key, rest, self.factory, self.declared or other.declared)

    def values(self) -> Iterable[Value]:
        return (*self.fields.values(), self.rest_key, self.rest)


@immutable(eq=False)
class Escaped:
    """The content of a box that unmodelled code has had: it may hold anything from then on."""

    reason: str
    provenance: Provenance

    def join(self, other: "Content", widen: bool = False) -> "Content":
        return self

    def values(self) -> Iterable[Value]:
        return ()


Content = Items | Entries | Escaped


class Field(NamedTuple):
    """A field of a dataclass, a named tuple or a pydantic model."""

    name: str
    annotation: n.Expression | None = None
    default: Value | None = None
    factory: Value | None = None
    # Whether the constructor takes it, only by keyword, and whether the object keeps it.
    is_taken: bool = True
    is_keyword_only: bool = False
    is_kept: bool = True
    alias: str | None = None


@dataclass(eq=False)
class Definition:
    """A class: one of the program's own, or one of the library's that is modelled."""

    name: str
    # A class with the same name, bases and special methods, so that CPython answers questions about them.
    stand_in: type
    # The class as a value, and the dict that holds its own members.
    value: Value
    holder: "Box"
    # Its bases and theirs, in the order in which members are looked up.
    above: tuple["Definition", ...] = ()
    node: n.Class | None = None
    fields: tuple[Field, ...] = ()
    # What serves as its metaclass, and the options that it was made with, such as `frozen`.
    meta: "Definition | None" = None
    options: dict[str, object] = field(default_factory=dict)
    # Whether its objects have attributes besides those that are modelled or that the stand-in has.
    is_open: bool = False

    @property
    def ancestry(self) -> tuple["Definition", ...]:
        return (self, *self.above)

    def option(self, name: str) -> object:
        return next((each.options[name] for each in self.ancestry if name in each.options), None)


class Box(Shape):
    __slots__ = ("_materialise", "attributes", "cls", "declared", "definition", "library", "many", "unfolded")

    def __init__(
        self,
        cls: type,
        definition: Definition | None = None,
        declared: Shape | None = None,
        materialise: Callable[["Box"], Content] | None = None,
    ) -> None:
        self.cls = cls
        self.definition = definition
        # For an object of a class with a definition: its `__dict__`.
        self.attributes: Box | None = None
        # For a part of a tool's result: its schema, and how to unfold it when it is first looked into.
        self.declared = declared
        self._materialise = materialise
        self.unfolded: Content | None = None
        # True when the box stands for several objects, so that a store adds to it and does not replace.
        self.many = False
        # For an object that a model of a library keeps: the dotted name of its class.
        self.library: str | None = None

    @property
    def initial(self) -> Content | None:
        if self.unfolded is None and self._materialise:
            self.unfolded = self._materialise(self)
        return self.unfolded

    @property
    def python_type(self) -> type:
        return self.cls

    @property
    def is_object(self) -> bool:
        return self.cls is object or self.cls is type
