"""The shapes of things that can be called or imported, and the arguments of a call."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from contractcheck.dataflow.domain.heap import Definition
from contractcheck.dataflow.domain.state import Scope
from contractcheck.dataflow.domain.values import Value
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import Shape


class Passed(NamedTuple):
    """One argument. With `stars`, it stands for any number of arguments of that value."""

    value: Value
    site: Site
    keyword: str | None = None
    keyword_site: Site | None = None
    stars: int = 0
    # False for a key of a `**` dict that may be absent.
    certain: bool = True
    expression: n.Expression | None = None
    # The dict that `**` has taken it from.
    source: Value | None = None

    @property
    def is_positional(self) -> bool:
        return self.keyword is None and self.stars < 2


class Callee(Shape):
    __slots__ = ()

    def describe(self) -> str:
        return "a function"


@dataclass(frozen=True, slots=True)
class ToolFunction(Callee):
    tool: Tool


@dataclass(frozen=True, slots=True)
class Namespace(Callee):
    """The part of a dotted tool name before a dot."""

    prefix: str


@dataclass(frozen=True, slots=True)
class Library(Callee):
    """A builtin, a module or something in one, by its dotted name."""

    name: str


@dataclass(frozen=True, slots=True)
class Closure(Callee):
    function: n.Function
    scope: Scope
    defaults: tuple[Value | None, ...]


@dataclass(frozen=True, slots=True)
class Partial(Callee):
    """A function with some arguments given: a bound method, or the result of `functools.partial`."""

    function: Value
    arguments: tuple[Passed, ...]


@dataclass(frozen=True, slots=True)
class Decorated(Callee):
    """A member of a class that is bound in a way of its own."""

    function: Value
    binding: Literal["method", "property", "cached_property", "staticmethod", "classmethod", "classproperty"]
    setter: Value | None = None
    # What a library is to call it for, as a decorator has said: its name, then its arguments.
    purpose: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Super(Shape):
    """What `super()` gives: an object or a class, and the classes above the one whose method is running."""

    owner: Value
    above: tuple[Definition, ...]
