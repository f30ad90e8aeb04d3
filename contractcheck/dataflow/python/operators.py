"""Arithmetic and the other binary and unary operators."""

import operator
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import MAX_EXACT, Box, Entries, Items
from contractcheck.dataflow.domain.provenance import Output, Provenance, Taint
from contractcheck.dataflow.domain.values import NOTHING, Value, constant, join_all, unknown
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.catalogue import real_class
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.dataflow.python.foreign import foreign_operation, special
from contractcheck.dataflow.python.iteration import concatenated, iterate
from contractcheck.dataflow.python.members import class_in
from contractcheck.dataflow.python.samples import FLOAT, MAX_TEXT, folded, is_float, shape_of_result, trial
from contractcheck.dataflow.python.special import OPERATOR_METHODS, defines, dispatch, lacks_methods, operated
from contractcheck.program.source import Site
from contractcheck.shapes.shape import INT, NUMBER, Scalar, Shape, describe

WIDE_FORMAT = re.compile(r"\d{4}|\*")


def _multiply(left: Any, right: Any) -> Any:
    for text, times in ((left, right), (right, left)):
        if isinstance(text, str | bytes) and isinstance(times, int) and len(text) * times > MAX_TEXT:
            raise OverflowError
    return left * right


def _bounded(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Any:
        if isinstance(right, int) and abs(right) > 256:
            raise OverflowError
        return operation(left, right)

    return apply


def _modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str | bytes) and WIDE_FORMAT.search(str(left)):
        raise OverflowError
    return left % right


BINARY: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": _multiply, "/": operator.truediv, "//": operator.floordiv},
    **{"%": _modulo, "**": _bounded(operator.pow), "@": operator.matmul, "<<": _bounded(operator.lshift)},
    **{">>": operator.rshift, "&": operator.and_, "|": operator.or_, "^": operator.xor},
}
_PLAIN = (int, float, bool, str, list, dict)
_UNARY_METHODS = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": lambda value: ~int(value) if value is True else ~value,
}


def binary(m: Machine, symbol: str, left: Value, right: Value, sites: tuple[Site, Site], site: Site) -> Value:
    if symbol == "%" and left.shapes and all(shape.python_type is str for shape in left.shapes):
        return m.call(Value((Library("str.__mod__"),)), [Passed(left, sites[0]), Passed(right, sites[1])], site)
    if result := foreign_operation(m, symbol, left, right, sites, site):
        return result
    if m.world.has_classes and (own := own_operation(m, binary, symbol, left, right, sites, site)):
        return own
    if symbol == "|" and any(class_in(each) or _is_builtin_class(each) for each in (left, right)):
        # A union of classes serves `isinstance` as a tuple of them does.
        is_union = all(shape.python_type is tuple for shape in left.shapes)
        earlier = iterate(m, left, sites[0]) if is_union else Items.of([left])
        return m.allocate(site, tuple, earlier + Items.of([right]))
    left, right = m.opened(left), m.opened(right)
    provenance = m.provenance_of(left, right)
    if results := folded(BINARY[symbol], [left, right]):
        return join_all(constant(result, provenance) for result in results)
    if symbol == "%" and any(shape.python_type in (str, bytes) for shape in left.shapes):
        return unknown("`%` on it is not modelled", provenance)
    results = trial(m, BINARY[symbol], [left, right])
    if results == []:
        return refuse_operands(m, symbol, left, right, sites, site)
    containers = _combined(m, symbol, left, right, sites, site)
    if results is None:
        for operand, operand_site in zip((left, right), sites, strict=True):
            doubt(m, operand, operand_site, f"used with `{symbol}`")
        shape = left.unknown or right.unknown
        if shape is None and containers.shapes:
            return containers
        return containers.join(
            Value((shape,), provenance) if shape else unknown(f"`{symbol}` on it is not modelled", provenance)
        )
    m.notes.uses_results |= provenance.has(Output)
    return containers.join(scalars(results, provenance, may_be_fraction=symbol == "**"))


def _is_builtin_class(value: Value) -> bool:
    return any(isinstance(shape, Library) and real_class(shape.name) for shape in value.shapes)


def own_operation(
    m: Machine,
    apply: Callable[..., Value],
    symbol: str,
    left: Value,
    right: Value,
    sites: tuple[Site, Site],
    site: Site,
) -> Value | None:
    """What an operator gives where an operand is an object: what its method gives, or else the failure."""
    if result := operated(m, symbol, left, right, site, lambda *rest: apply(m, symbol, *rest, sites, site)):
        return result
    operands = list(zip((left, right), OPERATOR_METHODS[symbol], strict=True))
    lacking = [lacks_methods(m, value, name) for value, name in operands]
    is_plain = [all(shape.python_type in _PLAIN for shape in value.shapes) for value, _ in operands]
    if symbol not in ("%", "==", "!=") and any(lacking) and all(map(operator.or_, lacking, is_plain)):
        at = lacking.index(True)
        return fail(m, operands[at][0], sites[at], f"used with `{symbol}`", site, remedy="use one of its attributes")
    return None


def scalars(results: list[object], provenance: Provenance, may_be_fraction: bool = False) -> Value:
    shapes: dict[Shape, None] = dict.fromkeys(shape for result in results if (shape := shape_of_result(result)))
    if INT in shapes and (NUMBER in shapes or may_be_fraction):
        shapes = dict.fromkeys(NUMBER if shape == INT else shape for shape in shapes)
    elif NUMBER in shapes:
        shapes = dict.fromkeys(FLOAT if shape == NUMBER else shape for shape in shapes)
    return Value(tuple(shapes), provenance)


def refuse_operands(m: Machine, symbol: str, left: Value, right: Value, sites: tuple[Site, Site], site: Site) -> Value:
    """Blame the operand that a mistake made, else a container, else the one that a tool gave."""

    def suspicion(value: Value) -> tuple[bool, bool, bool]:
        is_container = any(isinstance(shape, Box) for shape in value.shapes)
        return value.provenance.has(Taint), is_container, value.provenance.has(Output)

    blames_right = suspicion(right) > suspicion(left)
    subject, other = (right, left) if blames_right else (left, right)
    other_kind = describe(
        FLOAT if is_float(s) else Scalar(s.python_type) if s.python_type in (int, float, str) else s
        for s in m.freeze(other, site).shapes
    )
    failure = fail(m, subject, sites[blames_right], f"used with `{symbol}` and {other_kind}", site)
    return failure.with_provenance(m.provenance_of(left, right))


def _combined(m: Machine, symbol: str, left: Value, right: Value, sites: tuple[Site, Site], site: Site) -> Value:
    """The containers that the operator may make."""
    if symbol == "*" and any(isinstance(shape, Box) for shape in right.shapes):
        left, right = right, left
    made = NOTHING
    for box in left.shapes:
        if not isinstance(box, Box):
            continue
        content, own = m.content(box), left.narrowed([box])
        others = right.narrowed(shape for shape in right.shapes if isinstance(shape, Box) or shape.python_type is None)
        if isinstance(content, Entries):
            for other in filter(None, map(m.entries, others.shapes)):
                merged = content.join(other) if box.cls is Counter else content.updated(other)
                if box.cls is Counter and isinstance(merged, Entries):
                    merged = merged.with_any(NOTHING, Value((INT,)))
                made = made.join(m.allocate(site, box.cls, merged))
        elif symbol == "*":
            made = made.join(m.allocate(site, box.cls, _repeated(iterate(m, own, sites[0]), right)))
        elif others.shapes:
            mine, theirs = iterate(m, own, sites[0]), iterate(m, others, sites[1])
            if symbol == "+":
                made = made.join(m.allocate(site, box.cls, mine + theirs))
            else:
                kept = (mine if symbol == "-" else mine + theirs).some()
                made = made.join(m.allocate(site, set, kept).under(m.provenance_of(right).influences))
    return made


def _repeated(items: Items, times: Value) -> Items:
    count = times.constant.value if times.constant else None
    if isinstance(count, int) and count <= MAX_EXACT:
        return concatenated([items] * max(count, 0))
    return items.some().map(lambda element: element.under(times.provenance.influences))


def unary(m: Machine, symbol: str, operand: Value, operand_site: Site, site: Site) -> Value:
    if result := special(m, "__unary__", Passed(operand, operand_site), site, Passed(constant(symbol), site)):
        return result
    if defines(m, operand, name := _UNARY_METHODS[symbol]):
        return dispatch(m, operand, [name], site, (), lambda rest: unary(m, symbol, rest, operand_site, site))
    operand = m.opened(operand)
    provenance = m.provenance_of(operand)
    if results := folded(_UNARY[symbol], [operand]):
        return join_all(constant(result, provenance) for result in results)
    results = trial(m, _UNARY[symbol], [operand])
    if results is None and operand.unknown:
        return Value((operand.unknown,), provenance)
    if results is None:
        return unknown(f"`{symbol}` on it is not modelled", provenance)
    return scalars(results, provenance) if results else fail(m, operand, operand_site, f"used with `{symbol}`", site)
