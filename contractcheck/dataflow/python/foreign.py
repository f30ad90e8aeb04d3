"""Objects of a library's classes. Their methods, special ones too, are library functions named after the class."""

from re import Match
from types import NoneType

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.values import Value, constant
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE, Const, Shape

_TABLES = frozenset(
    {"os.environ", *(f"calendar.{name}" for name in ("day_name", "day_abbr", "month_name", "month_abbr"))}
)


def library_class(m: Machine, value: Value) -> str | None:
    """The class, if the value is surely of one that a library defines, or else `None` itself."""
    found = None
    for shape in value.shapes:
        if (name := _class_of(m, shape)) is None and (type(shape) is not Const or shape != NONE):
            return None
        if name and found not in (None, name):
            return None
        found = found or name
    return found


def _class_of(m: Machine, shape: Shape) -> str | None:
    if type(shape) is Box:
        return shape.library if shape.library and m.entries(shape) else None
    return shape.name if type(shape) is Library and shape.name in _TABLES else None


def special(m: Machine, name: str, owner: Passed, site: Site, *arguments: Passed) -> Value | None:
    """What the method gives; None unless the owner is a library's object."""
    cls = library_class(m, owner.value)
    if name == "__getitem__" and {shape.python_type for shape in owner.value.shapes} - {NoneType} == {Match}:
        cls = "re.Match"
    return m.call(Value((Library(f"{cls}.{name}"),)), [owner, *arguments], site) if cls else None


def foreign_operation(
    m: Machine, symbol: str, left: Value, right: Value, sites: tuple[Site, Site], site: Site
) -> Value | None:
    """One function of the class stands for all its operators. It takes the two operands, then the symbol."""
    cls = library_class(m, right) if symbol.endswith("in") else library_class(m, left) or library_class(m, right)
    if cls is None:
        return None
    arguments = [Passed(left, sites[0]), Passed(right, sites[1]), Passed(constant(symbol), site)]
    return m.call(Value((Library(f"{cls}.__operate__"),)), arguments, site)


def foreign_member(m: Machine, box: Box, whole: Value, name: str, sites: tuple[Site, Site], is_called: bool) -> Value:
    """All the objects of one class that the owner may be are asked together."""
    alike = [each for each in whole.shapes if _class_of(m, each) == box.library]
    owner, site = Passed(whole.narrowed(alike), sites[0]), sites[1]
    if is_called:
        return Value((Partial(Value((Library(f"{box.library}.{name}"),)), (owner,)),))
    return m.call(Value((Library(f"{box.library}.__getattr__"),)), [owner, Passed(constant(name), site)], site)
