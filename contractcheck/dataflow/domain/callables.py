"""The shapes of things that can be called or imported, and the arguments of a call."""

from dataclasses import replace
from typing import Literal

from contractcheck.dataflow.domain.heap import Definition
from contractcheck.dataflow.domain.state import Scope
from contractcheck.dataflow.domain.values import Value
from contractcheck.immutable import immutable
from contractcheck.program import nodes as n
from contractcheck.program.source import Site, Source
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import Shape, Unknown


@immutable()
class Passed:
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
    # The value's own code, if that dict is written out in the call.
    entry: n.Expression | None = None

    @property
    def is_positional(self) -> bool:
        return self.keyword is None and self.stars < 2

    def with_value(self, value: Value) -> "Passed":
        return self if value is self.value else replace(self, value=value)


class Callee(Shape):
    __slots__ = ()

    def describe(self) -> str:
        return "a function"


@immutable()
class ToolFunction(Callee):
    tool: Tool
    # Whether it was reached with no import and no client.
    is_global: bool = False
    # If it only bears the tool's name: the host's setting that would make it certain.
    assumption: str | None = None


@immutable()
class Namespace(Callee):
    """What holds tools: the part of a dotted tool name before a dot, a module of tools, or a client."""

    path: str
    kind: Literal["prefix", "module", "client"] = "prefix"
    # How many parts of the path are below the module or the client that the host names.
    depth: int = 0

    def below(self, name: str) -> "Namespace":
        return Namespace(f"{self.path}.{name}", self.kind, self.depth + 1)


@immutable()
class ClientPart(Unknown):
    """A client's attribute or a module's constant that is no tool: a group of tools, or data such as an address."""

    group: Namespace


@immutable()
class Receiver(Unknown):
    """The `self` of a method that is not seen to be called."""

    cls: n.Class

    @property
    def part(self) -> Unknown:
        return Unknown(self.reason)


@immutable()
class Dispatcher(Callee):
    """A function or a method that takes a tool's name and its arguments."""

    name: str
    assumption: str | None = None
    # Whether only a tool's name among its arguments shows that it is one.
    may_be_namesake: bool = False


@immutable()
class Library(Callee):
    """A builtin, a module or something in one, by its dotted name."""

    name: str


@immutable()
class OwnModule(Callee):
    """A file that the program imports from beside it."""

    name: str
    scope: Scope
    source: Source


@immutable()
class Closure(Callee):
    function: n.Function
    scope: Scope
    defaults: tuple[Value | None, ...]


@immutable()
class Partial(Callee):
    """A function with some arguments given: a bound method, or the result of `functools.partial`."""

    function: Value
    arguments: tuple[Passed, ...]


@immutable()
class Decorated(Callee):
    """A member of a class that is bound in a way of its own."""

    function: Value
    binding: Literal["method", "property", "cached_property", "staticmethod", "classmethod", "classproperty"]
    setter: Value | None = None
    # What a library is to call it for, as a decorator has said: its name, then its arguments.
    purpose: tuple[str, ...] = ()


@immutable()
class Super(Shape):
    """What `super()` gives: an object or a class, and the classes above the one whose method is running."""

    owner: Value
    above: tuple[Definition, ...]
