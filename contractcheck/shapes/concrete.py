"""The JSON value that a shape stands for, where it stands for just one."""

from typing import Any

from contractcheck.shapes.shape import Array, Const, Record, Shape, Slot

MAX_DEPTH = 16


class NotConcrete(Exception):
    """Some part may have several values, or has no JSON form."""


def concrete(shape: Shape, depth: int = 0) -> Any:
    if isinstance(shape, Const) and isinstance(shape.value, str | int | float | None):
        return shape.value
    if isinstance(shape, Array) and shape.cls in (list, tuple) and _is_complete(shape):
        return [_only(slot, depth) for slot in shape.prefix]
    if isinstance(shape, Record) and not shape.class_name and _is_complete(shape):
        return {key: _only(slot, depth) for key, slot in shape.fields.items()}
    raise NotConcrete


def _is_complete(shape: Array | Record) -> bool:
    if isinstance(shape, Array):
        return shape.rest is None and shape.min_length == len(shape.prefix)
    return shape.rest is None and all(isinstance(key, str) and key in shape.required for key in shape.fields)


def _only(slot: Slot, depth: int) -> Any:
    if len(slot.shapes) != 1 or depth > MAX_DEPTH:
        raise NotConcrete
    return concrete(slot.shapes[0], depth + 1)
