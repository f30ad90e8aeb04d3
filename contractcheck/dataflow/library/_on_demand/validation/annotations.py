"""What pydantic makes of a value, given the annotation of its field. Annotations are read, and never evaluated."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Definition, Items
from contractcheck.dataflow.domain.provenance import derived
from contractcheck.dataflow.domain.values import Value, is_settled, join_all, unknown
from contractcheck.dataflow.library._on_demand.enums import ENUM, look_up
from contractcheck.dataflow.library._on_demand.fields import MAX_DEPTH, annotation_name
from contractcheck.dataflow.library.model import LibraryCall
from contractcheck.dataflow.python.comparisons import may_equal
from contractcheck.dataflow.python.failures import fail, leave_open
from contractcheck.dataflow.python.iteration import iterate, taken_from
from contractcheck.dataflow.python.loops import mapped
from contractcheck.dataflow.python.members import class_in, definition_of
from contractcheck.dataflow.python.names import peek
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import Const, Scalar, Shape

INVALID = "ValidationError"

_NUMBERS = (int, float, bool, str, Decimal)
_MOMENTS = (str, date, datetime, int, float)
# For each annotation, the kind that it gives, and the kinds of value that may be turned into that.
_SCALARS: dict[str, tuple[type, tuple[type, ...]]] = {
    **dict.fromkeys(("str", "constr", "EmailStr"), (str, (str, bytes))),
    **dict.fromkeys(("int", "conint", "PositiveInt", "NonNegativeInt"), (int, _NUMBERS)),
    **dict.fromkeys(("float", "confloat", "PositiveFloat", "NonNegativeFloat"), (float, _NUMBERS)),
    **dict.fromkeys(("Decimal", "condecimal"), (Decimal, _NUMBERS)),
    "bool": (bool, _NUMBERS),
    "date": (date, _MOMENTS),
    "datetime": (datetime, _MOMENTS),
    "None": (type(None), (type(None),)),
}
_MAPPINGS = ("dict", "mapping")
_SEQUENCES: dict[str, type] = {"list": list, "sequence": list, "set": set, "frozenset": frozenset, "tuple": tuple}


@dataclass
class Validation:
    call: LibraryCall
    # Makes a model of the class from a value; and what is being validated, for messages.
    build: Callable[["Validation", Definition, Value], Value]
    label: str = ""
    depth: int = 0
    # Whether the model keeps an enum's value in place of its member.
    keeps_values: bool = False

    def of(self, annotation: n.Expression | None, value: Value) -> Value:
        m = self.call.m
        value, options = m.opened(value, objects=True), _options(annotation)
        if self.depth > MAX_DEPTH:
            return self.open(value, "it is nested too deeply to follow")
        taken = {shape: [each for each in options if self._takes(each, shape)] for shape in value.shapes}
        if not any(taken.values()):
            return self.refuse(value, f"which is `{annotation.site.text if annotation else ''}`")
        if lacking := [shape for shape, fitting in taken.items() if not fitting]:
            self.open(value, f"that does not take {m.freeze(value.narrowed(lacking), self.call.site).kind}")
        groups: dict[n.Expression | None, list[Shape]] = {}
        for shape, fitting in taken.items():
            is_choice = len(fitting) > 1 and isinstance(shape, Box)
            for option in [None] if is_choice else fitting[:1] if self._is_exact(fitting, shape) else fitting:
                groups.setdefault(option, []).append(shape)
        return join_all(self._converted(option, value.narrowed(shapes)) for option, shapes in groups.items())

    def refuse(self, value: Value, why: str) -> Value:
        action, remedy = f"given for {self.label}, {why}", "declare the field as the kind of value that it is"
        return fail(self.call.m, value, self.call.site, action, exception=INVALID, remedy=remedy)

    def open(self, value: Value, reason: str) -> Value:
        leave_open(self.call.m, Passed(value, self.call.site), f"given for {self.label}", reason, is_whole=True)
        return unknown(reason, self.call.m.provenance_of(value))

    def _class(self, option: n.Expression) -> Definition | None:
        name = annotation_name(option)
        return class_in(held) if name and (held := peek(self.call.m, name)) else None

    def _is_exact(self, fitting: list[n.Expression], shape: Shape) -> bool:
        """Of a union, pydantic prefers the member that the value already is."""
        fitting.sort(key=lambda each: _SCALARS.get(annotation_name(each), (None,))[0] is not shape.python_type)
        return bool(fitting) and _SCALARS.get(annotation_name(fitting[0]), (None,))[0] is shape.python_type

    def _takes(self, option: n.Expression, shape: Shape) -> bool:
        name, cls = annotation_name(option), shape.python_type
        if cls is None or (isinstance(shape, Box) and shape.declared and shape.is_object):
            return True
        if name in _SCALARS:
            return _may_convert(shape, *_SCALARS[name])
        if name == "Literal":
            choices = _parameters(option)
            return any(not isinstance(each, n.Constant) or may_equal(shape, Const(each.value)) for each in choices)
        if name.lower() in (*_SEQUENCES, *_MAPPINGS):
            return isinstance(shape, Box) and (self.call.m.entries(shape) is None) == (name.lower() in _SEQUENCES)
        own = self._class(option)
        return not (own and own.option("is_model")) or cls in (dict, object)

    def _converted(self, option: n.Expression | None, value: Value) -> Value:
        name, parameters = annotation_name(option), _parameters(option)
        if name in ("Any", "object", "Literal", "None") or (value.unknown and is_settled(value.unknown)):
            return value
        if name in _SCALARS:
            return self._scalar(_SCALARS[name][0], value)
        own = self._class(option) if option else None
        if own and ENUM in own.above:
            found = look_up(self.call, own, value, exception=INVALID)
            return found.narrowed(map(value_of_member, found.shapes)) if self.keeps_values else found
        if all(definition_of(shape) and shape.python_type is not dict for shape in value.shapes):
            return value
        inner = replace(self, depth=self.depth + 1)
        if own and own.option("is_model"):
            return self.build(inner, own, value)
        if name.lower() in _SEQUENCES:
            if name.lower() == "tuple" and len(parameters) > 1 and annotation_name(parameters[1]) != "Ellipsis":
                parameters = ()
            items = iterate(self.call.m, value, self.call.site)
            return self.call.new(_SEQUENCES[name.lower()], inner.elements(parameters[:1], items))
        if name.lower() in _MAPPINGS:
            takes_any = len(parameters) < 2 or annotation_name(parameters[1]) == "Any"
            return value if takes_any else inner.values(parameters[1], value)
        reason = f"what pydantic makes of `{option.site.text if option else 'a union'}` is not modelled"
        is_container = any(isinstance(shape, Box) for shape in value.shapes)
        return self.open(value, reason) if is_container else unknown(reason, value.provenance)

    def _scalar(self, cls: type, value: Value) -> Value:
        kinds = {shape.python_type for shape in value.shapes}
        if kinds == {cls} or (cls is float and kinds <= {int, float}):
            return value
        is_free_text = any(isinstance(each, Scalar) and each.cls is str and not each.format for each in value.shapes)
        is_date = cls in (date, datetime) and not is_free_text
        if not (is_date or kinds <= {int, bool, cls} or (cls in (float, Decimal) and str not in kinds)):
            self.open(value, f"it may not convert to `{cls.__name__}`")
        return Value((Scalar(cls),), derived([value.provenance]))

    def elements(self, annotation: tuple[n.Expression, ...], items: Items) -> Items:
        if not annotation:
            return items
        return mapped(self.call.m, items, annotation[0].site, lambda each: self.of(annotation[0], each))

    def values(self, annotation: n.Expression, value: Value) -> Value:
        copies = []
        for shape in value.shapes:
            if (entries := self.call.m.entries(shape)) is None:
                return self.open(value, "what it holds is not known")
            fields = {key: self.of(annotation, taken_from(value, held)) for key, held in entries.fields.items()}
            rest = self.elements((annotation,), Items.any_number_of(taken_from(value, entries.rest))).element
            copies.append(self.call.new(dict, replace(entries, fields=fields, rest=rest)))
        return join_all(copies)


def value_of_member(shape: Shape) -> Shape:
    return Const(shape.value.value) if isinstance(shape, Const) and definition_of(shape) else shape


def _may_convert(shape: Shape, wanted: type, kinds: tuple[type, ...]) -> bool:
    shape = value_of_member(shape)
    if isinstance(shape, Const) and isinstance(shape.value, str) and wanted in (int, float):
        return _is_number(shape.value)
    return shape.python_type in kinds


def _is_number(text: str) -> bool:
    with suppress(ValueError):
        return float(text) is not None
    return False


def _parameters(annotation: n.Expression | None) -> tuple[n.Expression, ...]:
    if not isinstance(annotation, n.Subscript):
        return ()
    return annotation.key.elements if isinstance(annotation.key, n.Display) else (annotation.key,)


def _options(annotation: n.Expression | None) -> list[n.Expression]:
    """The members of a union."""
    if annotation is None:
        return []
    if isinstance(annotation, n.Constant) and isinstance(annotation.value, str):
        # Of what stands in quotes, only a plain name is read.
        return [n.Name(annotation.site, annotation.value)]
    if isinstance(annotation, n.Binary):
        return _options(annotation.left) + _options(annotation.right)
    name, parameters = annotation_name(annotation), _parameters(annotation)
    if name == "Annotated" and parameters and all(annotation_name(each) == "Field" for each in parameters[1:]):
        return _options(parameters[0])
    if name not in ("Optional", "Union") or not parameters:
        return [annotation]
    options = [option for each in parameters for option in _options(each)]
    return [*options, n.Constant(annotation.site, None)] if name == "Optional" else options
