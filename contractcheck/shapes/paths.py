"""Paths into a value. A step is a key, an index, or `...` for any element."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator

from contractcheck.shapes.shape import Array, Record, Scalar, Shape, Shapes, Slot, Unknown, literal_text

Path = tuple[Hashable, ...]

ANY_ELEMENT = ...
ANY_KEY = "*"


def dotted(path: Path) -> str:
    """`.rows[].id`"""
    return "".join("[]" if step is ... else f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)


def subscripts(path: Path, shapes: Shapes = ()) -> str:
    """`["rows"][i]["id"]`; with `.id` where the value's `shapes` say that a row is an object."""
    code = ""
    for step in path:
        if isinstance(step, str) and any(shape.python_type is object for shape in shapes):
            code += f".{step}"
        else:
            code += "[i]" if step is ... else "[key]" if step == ANY_KEY else f"[{literal_text(step)}]"
        slots = (slot for shape in shapes for key, slot in _children(shape) if key in (step, ANY_ELEMENT))
        shapes = tuple(inner for slot in slots for inner in slot.shapes)
    return code


def descendants(shapes: Iterable[Shape], depth: int = 4, most: int = 400) -> Iterator[tuple[Path, Slot]]:
    """The places inside a value, nearest first."""
    queue: deque[tuple[Path, Iterable[Shape]]] = deque([((), shapes)])
    while queue and most > 0:
        path, union = queue.popleft()
        for shape in union:
            for step, slot in _children(shape):
                most -= 1
                yield (*path, step), slot
                if len(path) + 1 < depth:
                    queue.append(((*path, step), slot.shapes))


def has_path(shapes: Iterable[Shape], path: Path) -> bool:
    """Whether a value may have something at `path`. Below an unknown, anything may be."""
    if not path:
        return True
    for shape in shapes:
        inner = [
            slot.shapes
            for step, slot in _children(shape)
            if step in (path[0], ANY_KEY)
            or (ANY_ELEMENT in (step, path[0]) and not isinstance(step, str) and not isinstance(path[0], str))
        ]
        if isinstance(shape, Scalar) and shape.parsed and has_path(shape.parsed.shapes, path):
            return True
        if isinstance(shape, Unknown) or any(has_path(each, path[1:]) for each in inner):
            return True
    return False


def rows_inside(shapes: Iterable[Shape]) -> list[Path]:
    """Where a record keeps its lists or mappings, at the nearest level that has any."""
    found = [
        path
        for path, slot in descendants(shapes, depth=3)
        if all(isinstance(step, str) and step != ANY_KEY for step in path) and any(map(_is_collection, slot.shapes))
    ]
    return [path for path in found if len(path) == len(found[0])]


def _is_collection(shape: Shape) -> bool:
    return (isinstance(shape, Array) and shape.rest is not None) or (isinstance(shape, Record) and not shape.fields)


def _children(shape: Shape) -> Iterator[tuple[Hashable, Slot]]:
    if isinstance(shape, Record):
        yield from shape.fields.items()
        if shape.rest:
            yield ANY_KEY, shape.rest
    elif isinstance(shape, Array):
        yield from enumerate(shape.prefix)
        if shape.rest:
            yield ANY_ELEMENT, shape.rest
