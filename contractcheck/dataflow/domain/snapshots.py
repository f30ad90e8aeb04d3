"""Freezes values, so that a fact stays true when the program later changes a container."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Final

from contractcheck.dataflow.domain.heap import Box, Definition, Entries, Escaped, Items
from contractcheck.dataflow.domain.provenance import Opaque, Output, Provenance, Step, derived
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import Pending, Value
from contractcheck.english.words import shortened
from contractcheck.immutable import immutable
from contractcheck.program.source import Site
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path
from contractcheck.shapes.shape import Array, Const, Record, Shape, Shapes, Unknown, describe, unknown_reason

MAX_PARTS = 2000
MAX_DEPTH = 8

_CONTAINERS = (Record, Array)
_HOLDERS = frozenset({Box, Pending})
_NUMBERS, _PYTHON_TYPE = frozenset({int, float}), attrgetter("python_type")


@immutable()
class OwnObject(Unknown):
    class_name: str

    def describe(self) -> str:
        return f"of the class `{self.class_name}`"


@immutable()
class PlainObject(OwnObject):
    """One that no host takes for text or a number."""

    def describe(self) -> str:
        return f"an object of the class `{self.class_name}`"

    @property
    def may_be_scalar(self) -> bool:
        return False


def _is_no_scalar(cls: Definition) -> bool:
    names = {name for each in cls.ancestry if each.node for name in each.node.own_names}
    return cls.node is not None and names.isdisjoint({"__str__", "__fspath__", "__int__", "__float__", "root"})


class Snapshot:
    """A value at one site. Its provenance includes that of everything inside it."""

    __slots__ = ("constant", "is_plain", "provenance", "shapes", "site")

    def __init__(self, shapes: Shapes, provenance: Provenance, site: Site) -> None:
        self.shapes, self.provenance, self.site = shapes, provenance, site
        self.constant: Final = shapes[0] if len(shapes) == 1 and isinstance(shapes[0], Const) else None
        # Whether it has one shape, and that has no parts.
        self.is_plain: Final = len(shapes) == 1 and not isinstance(shapes[0], _CONTAINERS)

    @property
    def unknown_reason(self) -> str | None:
        return unknown_reason(self.shapes)

    @property
    def kind(self) -> str:
        """Such as "a list" or "a string or `None`"."""
        return describe(self.shapes)

    @property
    def code(self) -> str:
        return shortened(self.site.text)

    @property
    def label(self) -> str:
        """The output path, if the value is one; otherwise its code."""
        outputs = self.provenance.outputs
        return str(outputs[0]) if self.provenance.copied and len({str(each) for each in outputs}) == 1 else self.code

    @property
    def is_number(self) -> bool:
        return bool(self.shapes) and _NUMBERS.issuperset(map(_PYTHON_TYPE, self.shapes))

    def is_same_as(self, other: "Snapshot") -> bool:
        """Whether both are one constant, or are made in the same way from the same things."""
        if self.constant or other.constant:
            return self.constant == other.constant
        mine, theirs = self.provenance, other.provenance
        return (
            bool(mine.origins)
            and mine.origins == theirs.origins
            and mine.copied == theirs.copied
            and not mine.has(Opaque)
        )

    @property
    def trail(self) -> tuple[Step, ...]:
        return self.provenance.trail

    def below(self, path: Path) -> "Snapshot":
        """Where the part at `path` comes from, for a value that the program did not put together."""
        if not path or not self.provenance.copied:
            return self
        origins = frozenset(
            o.call.output((*o.path, *path)) if isinstance(o, Output) else o for o in self.provenance.origins
        )
        return Snapshot(self.shapes, self.provenance.with_origins(origins), self.site)

    def parts(self, path: Path = ()) -> list[tuple[Path, "Snapshot"]]:
        """The innermost values that the program put together to make this one; or the value itself."""
        if self.is_plain:
            return [(path, self)]
        inner = [(step, slot) for shape in self.shapes for step, slot in _slots(shape) if isinstance(slot, Snapshot)]
        if not inner or any(not isinstance(shape, _CONTAINERS) for shape in self.shapes):
            return [(path, self)]
        return [part for step, slot in inner for part in slot.parts((*path, step))]


def _slots(shape: Shape) -> Iterable[tuple[object, object]]:
    if isinstance(shape, Record):
        return (*shape.fields.items(), (ANY_KEY, shape.rest))
    return (*enumerate(shape.prefix), (ANY_ELEMENT, shape.rest)) if isinstance(shape, Array) else ()


def reachable(state: State, values: Iterable[Value]) -> Iterator[Value]:
    """The values, and all that the program has put inside them."""
    pending, seen = list(values), set()
    while pending:
        value = pending.pop()
        yield value
        for shape in value.shapes:
            if isinstance(shape, Pending):
                pending.append(shape.result)
            elif isinstance(shape, Box) and shape not in seen and state.has_stored(shape):
                seen.add(shape)
                content = state.get(shape)
                if isinstance(content, Escaped):
                    yield Value((), content.provenance)
                elif content is not None:
                    pending += content.values()


def _holds_nothing(value: Value) -> bool:
    return _HOLDERS.isdisjoint(map(type, value.shapes))


def _is_changed(state: State, box: Box) -> bool:
    """Whether the program has stored into this part of a result, or into anything below it."""
    pending, seen = [box], {box}
    for part in pending:
        if state.has_stored(part):
            return True
        for value in part.unfolded.values() if part.unfolded else ():
            for shape in value.shapes:
                if type(shape) is Box and shape not in seen:
                    seen.add(shape)
                    pending.append(shape)
    return False


def whole_provenance(state: State, value: Value) -> Provenance:
    if _holds_nothing(value):
        return value.provenance
    parts = [part.provenance for part in reachable(state, [value])]
    return parts[0] if len(parts) == 1 else derived(parts)


def freeze(state: State, value: Value, site: Site) -> Snapshot:
    if _holds_nothing(value):
        return Snapshot(value.shapes, value.provenance, site)
    box = value.shapes[0]
    if len(value.shapes) == 1 and type(box) is Box and box.declared and not _is_changed(state, box):
        return Snapshot((box.declared,), value.provenance, site)
    return _Freezer(state, site).value(value, 0)


class _Freezer:
    def __init__(self, state: State, site: Site) -> None:
        self.state, self.site, self.parts_left = state, site, MAX_PARTS

    def value(self, value: Value, depth: int) -> Snapshot:
        self.parts_left -= 1
        if _holds_nothing(value):
            return Snapshot(value.shapes, value.provenance, self.site)
        shapes = tuple(frozen for shape in value.shapes for frozen in self._shapes(shape, depth))
        provenance = whole_provenance(self.state, value) if self.parts_left > 0 else value.provenance
        return Snapshot(shapes, provenance, self.site)

    def _shapes(self, shape: Shape, depth: int) -> Shapes:
        if isinstance(shape, Pending):
            return self.value(shape.result, depth).shapes
        if not isinstance(shape, Box):
            return (shape,)
        if shape.declared and not _is_changed(self.state, shape):
            return (shape.declared,)
        content = self.state.get(shape)
        if isinstance(content, Escaped):
            return (Unknown(content.reason),)
        if shape.library:
            return (OwnObject(f"it is a `{shape.library}`", shape.library),)
        if shape.cls is object and shape.definition and _is_no_scalar(shape.definition):
            return (PlainObject("it is an object of the program's own class", shape.definition.name),)
        if shape.is_object:
            return (
                OwnObject(
                    "it is an object of the program's own class", shape.definition.name if shape.definition else ""
                ),
            )
        if content is None or depth >= MAX_DEPTH or self.parts_left <= 0:
            return (Unknown("it is too large to follow"),)
        return (
            self._array(shape, content, depth + 1) if isinstance(content, Items) else self._record(content, depth + 1),
        )

    def _array(self, box: Box, items: Items, depth: int) -> Array:
        if items.exact is None:
            return Array(rest=self.value(items.element, depth), cls=box.cls)
        return Array(tuple(self.value(each, depth) for each in items.exact), None, len(items.exact), box.cls)

    def _record(self, entries: Entries, depth: int) -> Record:
        fields = {key: self.value(held, depth) for key, held in entries.fields.items()}
        rest = None if entries.is_closed else self.value(entries.rest, depth)
        return Record(dict(fields.items()), frozenset(fields) - entries.optional, rest)
