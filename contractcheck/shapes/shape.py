"""Shapes. A value is described by a union: a tuple of the shapes that it may have."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import field
from typing import Any, Protocol

from contractcheck.english.words import listing, shortened
from contractcheck.immutable import immutable


class Shape:
    __slots__ = ()

    @property
    def python_type(self) -> type | None:
        """The class of such a value, where it is known."""
        return None

    def describe(self) -> str:
        return _NOUNS.get(self.python_type) or f"a `{getattr(self.python_type, '__name__', 'value')}`"


Shapes = tuple[Shape, ...]


class Slot(Protocol):
    """A field or an element. Its shapes are worked out on demand, so a schema may be recursive."""

    @property
    def shapes(self) -> Shapes: ...


@immutable()
class Unknown(Shape):
    reason: str

    @property
    def may_be_scalar(self) -> bool:
        return True

    @property
    def part(self) -> "Unknown":
        """The shape of what is read from it, or of what its methods give."""
        return self

    def describe(self) -> str:
        return "an unknown value"


AFTER_FAILURE = Unknown("an earlier operation on it fails")


@immutable(eq=False)
class Const(Shape):
    value: Any

    # `1`, `1.0` and `True` are equal in Python, but they are three shapes.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and type(self.value) is type(other.value) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)

    @property
    def python_type(self) -> type:
        """A member of an enum with a mixin, such as `str`, serves as one of that class."""
        cls = type(self.value)
        return cls if type(cls) is type else getattr(cls, "serves_as", cls)

    def describe(self) -> str:
        return f"`{literal_text(self.value)}`"


@immutable()
class Scalar(Shape):
    """Any value of an immutable class. As in annotations, `float` includes the integers."""

    cls: type
    format: str | None = None
    # For text that is documented to hold JSON: what parsing it gives.
    parsed: Slot | None = None

    @property
    def python_type(self) -> type:
        return self.cls

    def describe(self) -> str:
        return "JSON text" if self.parsed else Shape.describe(self)


class PythonText(Scalar):
    """Text that holds what `repr` wrote: `ast.literal_eval` reads it, and `json.loads` does not."""

    __slots__ = ()
    MEDIA_TYPE = "text/x-python"

    def describe(self) -> str:
        return "the text of a Python literal"


@immutable(eq=False)
class Record(Shape):
    """A dict or an object. With `rest` it may hold further keys; with nothing but `rest` it is a mapping."""

    fields: Mapping[Hashable, Slot] = field(default_factory=dict)
    required: frozenset[Hashable] = frozenset()
    rest: Slot | None = None
    keys: Slot | None = None
    # Set for an object of this class, whose fields are attributes.
    class_name: str | None = None
    methods: frozenset[str] = frozenset()

    @property
    def python_type(self) -> type:
        return object if self.class_name else dict

    def describe(self) -> str:
        if self.class_name:
            return f"an object of the class `{self.class_name}`"
        return "a record" if self.fields else "a mapping" if self.rest else "an empty dict"


@immutable(eq=False)
class Array(Shape):
    """A list or another iterable: the `prefix` by position, then any number of `rest`."""

    prefix: tuple[Slot, ...] = ()
    rest: Slot | None = None
    min_length: int = 0
    cls: type = list

    @property
    def python_type(self) -> type:
        return self.cls


@immutable()
class Known:
    """A slot whose shapes are already known."""

    shapes: Shapes


OTHER_DATE_FORMAT = "other than ISO 8601"

NONE = Const(None)
STR, INT, NUMBER, BOOL = Scalar(str), Scalar(int), Scalar(float), Scalar(bool)

_NOUNS: dict[type | None, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    bytes: "bytes",
    list: "a list",
    tuple: "a tuple",
    set: "a set",
    dict: "a dict",
}


def describe(shapes: Iterable[Shape]) -> str:
    return listing(dict.fromkeys(shape.describe() for shape in shapes), "or") or "nothing"


def literal_text(value: object) -> str:
    return shortened(json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value))


def unknown_reason(shapes: Iterable[Shape]) -> str | None:
    for shape in shapes:
        if isinstance(shape, Unknown):
            return shape.reason
    return None
