"""The data model: an operation on an object is a call of its class's special method."""

from collections.abc import Callable, Iterable, Sequence

from contractcheck.dataflow.domain.callables import Closure, Library, Partial, Passed, ToolFunction
from contractcheck.dataflow.domain.heap import Box, Escaped
from contractcheck.dataflow.domain.snapshots import reachable
from contractcheck.dataflow.domain.values import NOTHING, OFF_SCHEMA, Value, join_all
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.members import bound, classes_serving, definition_of, find_member, has_attribute
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Shape

_NOT_IMPLEMENTED = Library("NotImplemented")
_ARITHMETIC = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow"},
    **{"@": "matmul", "<<": "lshift", ">>": "rshift", "&": "and", "|": "or", "^": "xor"},
}
_COMPARISONS = {"<": "lt gt", "<=": "le ge", ">": "gt lt", ">=": "ge le", "==": "eq eq", "!=": "ne ne"}
_BUILTINS: dict[str, tuple[str, ...]] = {
    name: (f"__{name}__",) for name in "len repr int float abs round hash iter next aiter anext reversed".split()
}
_BUILTINS |= {"str": ("__str__", "__repr__"), "bool": ("__bool__", "__len__")}
# For each operator, the method of its left operand and that of its right one.
OPERATOR_METHODS = {symbol: (f"__{name}__", f"__r{name}__") for symbol, name in _ARITHMETIC.items()} | {
    symbol: (f"__{names[:2]}__", f"__{names[3:]}__") for symbol, names in _COMPARISONS.items()
}


def _method(m: Machine, shape: Shape, names: Sequence[str]) -> tuple[str, Value] | None:
    classes = classes_serving(shape)
    if not classes or (isinstance(shape, Box) and isinstance(m.content(shape), Escaped)):
        return None
    return next(((name, member) for name in names if (member := find_member(m, classes, name))), None)


def defines(m: Machine, subject: Value, *names: str) -> bool:
    """Whether the value may be an object with one of these methods."""
    return m.world.has_classes and any(_method(m, shape, names) for shape in subject.shapes)


def dispatch(
    m: Machine,
    subject: Value,
    names: Sequence[str],
    site: Site,
    operands: Sequence[Value] = (),
    otherwise: Callable[[Value], Value] | None = None,
) -> Value:
    """Call the first of the methods that each object has. The subject's other shapes go to `otherwise`."""
    methods = {shape: _method(m, shape, names) for shape in subject.shapes}
    rest = [shape for shape, method in methods.items() if method is None]

    def run(shape: Shape | None) -> Value:
        if shape is None or (found := methods[shape]) is None:
            # An operation is only wrong if no kind of the value takes it, and one does.
            return otherwise(subject.narrowed([*rest, OFF_SCHEMA])) if otherwise else NOTHING
        if isinstance(shape, Box):
            m.notes.served.add((shape, found[0]))
        return m.call_with(bound(m, found[1], subject.narrowed([shape]), found[0], site), site, *operands)

    options = [shape for shape, method in methods.items() if method]
    result = m.each_of([*options, None] if rest else options, run).under(subject.provenance.control)
    return result if result.shapes else Value((OFF_SCHEMA,))


def lacks_methods(m: Machine, value: Value, *names: str) -> bool:
    """Whether the value surely is a function, or an object that has none of them."""
    for shape in value.shapes:
        if not _lacks(m, shape, names):
            return False
    return bool(value.shapes)


def _lacks(m: Machine, shape: Shape, names: Sequence[str]) -> bool:
    if shape.python_type is not object:
        return isinstance(shape, Closure | Partial | ToolFunction)
    if definition := definition_of(shape):
        is_known = m.entries(shape) is not None and not any(each.is_open for each in definition.ancestry)
        return is_known and _method(m, shape, names) is None
    return all(has_attribute(m, shape, name) is False for name in names)


def operated(
    m: Machine, symbol: str, left: Value, right: Value, site: Site, otherwise: Callable[[Value, Value], Value]
) -> Value | None:
    """What the operands' own methods make of an operator; None if they have none, or refuse it."""
    forward, reflected = OPERATOR_METHODS[symbol]
    result = NOTHING
    if defines(m, left, forward):
        result = dispatch(m, left, [forward], site, [right], lambda rest: otherwise(rest, right))
    if (not result.shapes or _NOT_IMPLEMENTED in result.shapes) and defines(m, right, reflected):
        result = result.join(dispatch(m, right, [reflected], site, [left], lambda rest: otherwise(left, rest)))
    result = result.narrowed(shape for shape in result.shapes if shape != _NOT_IMPLEMENTED)
    touch(m, [] if result.shapes else [left, right])
    return result if result.shapes else None


def as_tested(m: Machine, value: Value, site: Site) -> Value:
    """What decides whether a value counts as true."""
    names = "__bool__", "__len__"
    return dispatch(m, value, names, site, (), lambda rest: rest) if defines(m, value, *names) else value


def as_shown(m: Machine, value: Value, site: Site, names: Sequence[str] = ("__str__",)) -> Value:
    """The value, with each object in it that says how it is shown replaced by its text."""
    if not m.world.has_classes:
        return value
    if defines(m, value, *names, "__repr__"):
        return dispatch(m, value, [*names, "__repr__"], site, (), lambda rest: as_shown(m, rest, site))
    # A container shows its elements by their `__repr__`.
    inner = join_all(part for part in _parts_shown(m, value) if defines(m, part, "__repr__"))
    if not inner.shapes:
        return value
    m.repetitions.append(None)
    texts = dispatch(m, inner, ["__repr__"], site)
    m.repetitions.pop()
    return value.with_provenance(value.provenance.join(texts.provenance))


def _parts_shown(m: Machine, value: Value) -> Iterable[Value]:
    pending, seen = [value], set()
    while pending:
        yield (part := pending.pop())
        for box in part.shapes:
            if isinstance(box, Box) and box not in seen and m.state.has_stored(box) and not box.is_object:
                seen.add(box)
                pending += m.content(box).values()


def by_special_method(m: Machine, function: Library, arguments: Sequence[Passed], site: Site) -> Value | None:
    """What a builtin gives that only calls a special method, if its argument has one."""
    first, names = arguments[0], _BUILTINS.get(function.name, ())
    if first.stars or not defines(m, first.value, *names) or (function.name == "next" and len(arguments) > 1):
        touch(m, (each.value for each in arguments))
        return None

    def otherwise(rest: Value) -> Value:
        return m.call(Value((function,)), [first.with_value(rest), *arguments[1:]], site)

    result = dispatch(m, first.value, names, site, [each.value for each in arguments[1:]], otherwise)
    return m.call_with(Value((function,)), site, result) if function.name in ("bool", "int", "float") else result


def touch(m: Machine, values: Iterable[Value]) -> None:
    """These go to code that may show, compare or hash the objects in them."""
    for part in reachable(m.state, values) if m.world.has_classes else ():
        m.notes.touched.update((box, None) for box in part.shapes if isinstance(box, Box) and box.attributes)
