"""Unfolds a tool's output schema into values, as far as the program looks."""

from collections.abc import Hashable

from contractcheck.dataflow.domain.heap import Box, Content, Entries, Items
from contractcheck.dataflow.domain.provenance import Output, Provenance
from contractcheck.dataflow.domain.values import NOTHING, Value
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY
from contractcheck.shapes.shape import STR, Array, Const, Record, Scalar, Shape, Shapes, Unknown

KEY_OF = "<key>"
_SCALARS = frozenset({Scalar, Const})


class EitherWay(Record):
    """A dict whose fields are also attributes."""

    __slots__ = ()


def output_value(shapes: Shapes, output: Output, ancestors: tuple[Box, ...] = ()) -> Value:
    output.declared += tuple(shape for shape in shapes if shape not in output.declared) if output.declared else shapes
    if not _SCALARS.issuperset(map(type, shapes)):
        shapes = tuple([_unfolded(shape, output, ancestors) for shape in shapes])
    return Value(shapes, Provenance(frozenset({output})))


def _unfolded(shape: Shape, output: Output, ancestors: tuple[Box, ...]) -> Shape:
    if isinstance(shape, Unknown) and output.path:
        return Unknown(f"the schema does not say what `{output}` holds")
    if not isinstance(shape, Record | Array):
        return shape
    # A recursive schema is unrolled once; the second level then stands for all deeper ones.
    same = [box for box in ancestors if box.declared is shape]
    if len(same) > 1:
        return same[-1]
    box = Box(shape.python_type, declared=shape, materialise=lambda box: _content(shape, output, (*ancestors, box)))
    in_many = bool(ancestors) and (ancestors[-1].many or output.path[-1] in (ANY_ELEMENT, ANY_KEY))
    box.many = bool(same) or in_many or output.call.repeats
    return box


def _length_of(output: Output, ancestors: tuple[Box, ...]) -> Output | None:
    """One level of a recursive schema stands for all the deeper ones, whose lengths its path does not give."""
    return output if len({id(box.declared) for box in ancestors}) == len(ancestors) else None


def _content(shape: Record | Array, output: Output, ancestors: tuple[Box, ...]) -> Content:
    def part(shapes: Shapes, step: Hashable) -> Value:
        return output_value(shapes, output.below(step), ancestors)

    if isinstance(shape, Array):
        items = Items.of([part(slot.shapes, index) for index, slot in enumerate(shape.prefix)])
        if shape.rest is None:
            return items if shape.min_length in (0, len(shape.prefix)) else items.some()
        return Items(None, items.element.join(part(shape.rest.shapes, ANY_ELEMENT)), _length_of(output, ancestors))
    fields = {key: part(slot.shapes, key) for key, slot in shape.fields.items()}
    rest = part(shape.rest.shapes, ANY_KEY) if shape.rest else NOTHING
    key = part(shape.keys.shapes if shape.keys else (STR,), KEY_OF) if shape.rest else NOTHING
    return Entries(fields, frozenset(fields) - shape.required, key, rest, declared=(output, shape))
