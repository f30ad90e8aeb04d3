"""How a model is written, and how a call of a library function finds its model."""

from collections.abc import Callable, Iterable, Sequence

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import ITERATOR, Box, Content, Items
from contractcheck.dataflow.domain.provenance import Provenance
from contractcheck.dataflow.domain.values import Value, unknown, untracked
from contractcheck.dataflow.engine.machine import Machine, calls
from contractcheck.dataflow.facts import Gap
from contractcheck.dataflow.python.catalogue import may_call_tools
from contractcheck.dataflow.python.escapes import call_unmodelled
from contractcheck.dataflow.python.failures import leave_open
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.loops import mapped
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE, Shape


class NotModelled(Exception):
    """The call does not have the form that its model expects."""


class LibraryCall:
    """One call of a library function. For a method, the receiver is argument 0."""

    def __init__(self, m: Machine, name: str, arguments: Sequence[Passed], site: Site) -> None:
        self.m, self.name, self.arguments, self.site = m, name, arguments, site
        self.positional = [argument for argument in arguments if argument.is_positional]
        self._allocations = 0
        # The arguments that the model has looked at. It vouches for those, and the others are left open.
        self.seen: set[int] = set()

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def has_spread(self) -> bool:
        return any(argument.stars for argument in self.arguments)

    @property
    def provenance(self) -> Provenance:
        return self.m.provenance_of(*(argument.value for argument in self.arguments))

    def given(self, index: int | None, keyword: str | None = None) -> Passed | None:
        if index is not None:
            if any(argument.stars for argument in self.positional[: index + 1]):
                raise NotModelled
            if index < len(self.positional):
                return self._see(self.positional[index])
        return next((self._see(each) for each in self.arguments if keyword and each.keyword == keyword), None)

    def takes_anything(self) -> None:
        """The function reads no field of any argument, or the model has checked them all."""
        self.seen.update(map(id, self.arguments))

    def _see(self, argument: Passed) -> Passed:
        self.seen.add(id(argument))
        return argument

    def at(self, index: int, keyword: str | None = None) -> Passed:
        if (argument := self.given(index, keyword)) is None:
            raise NotModelled
        return argument

    def value(self, index: int, keyword: str | None = None) -> Value:
        return self.m.opened(self.at(index, keyword).value)

    def optional(self, index: int | None, keyword: str | None = None) -> Value | None:
        """The argument, unless it is left out or is `None`."""
        argument = self.given(index, keyword)
        return argument.value if argument and argument.value.shapes != (NONE,) else None

    def items(self, index: int, keyword: str | None = None) -> Items:
        return self.items_of(self.at(index, keyword))

    def items_of(self, argument: Passed) -> Items:
        return iterate(self.m, self._see(argument).value, argument.site, f"passed to `{self.short_name}`")

    def boxes(self) -> list[tuple[Box, Content]]:
        """The receiver's containers, each with its content."""
        found = [(shape, self.m.content(shape)) for shape in self.value(0).shapes if isinstance(shape, Box)]
        if not found:
            raise NotModelled
        return found

    def gives(self, *shapes: Shape) -> Value:
        return Value(shapes, self.provenance)

    def new(self, cls: type, content: Content) -> Value:
        self._allocations += 1
        return self.m.allocate((self.site, self._allocations), cls, content)

    def new_tuple(self, values: Iterable[Value]) -> Value:
        return self.new(tuple, Items.of(values))

    def new_like(self, source: Passed, cls: type, items: Items) -> Value:
        """A container whose elements were chosen as those of `source` were."""
        return self.new(cls, items).under(source.value.provenance.control)

    def new_iterator(self, items: Items) -> Value:
        return self.new(ITERATOR, items)

    def apply(self, function: Value, *values: Value) -> Value:
        return self.m.call_with(function, self.site, *values)

    def map(self, function: Value, items: Items) -> Items:
        return mapped(self.m, items, self.site, lambda element: self.apply(function, element))


LibraryModel = Callable[[LibraryCall], Value]

_MODELS: dict[str, LibraryModel] = {}
_MODULE_MODELS: dict[str, LibraryModel] = {}


def model(*names: str, of: str = "") -> Callable[[LibraryModel], LibraryModel]:
    """Register a model for dotted names. With `of`, each of `names` is a space-separated list of its members."""

    def register(function: LibraryModel) -> LibraryModel:
        _MODELS.update(
            dict.fromkeys([f"{of}.{name}" for group in names for name in group.split()] if of else names, function)
        )
        return function

    return register


def module_model(*prefixes: str) -> Callable[[LibraryModel], LibraryModel]:
    """Register a model for everything in a module or class that has none of its own."""

    def register(function: LibraryModel) -> LibraryModel:
        _MODULE_MODELS.update(dict.fromkeys(prefixes, function))
        return function

    return register


@calls(Library)
def _call(m: Machine, function: Library, arguments: Sequence[Passed], site: Site) -> Value:
    name = function.name
    found = _MODELS.get(name) or _MODULE_MODELS.get(name.rpartition(".")[0])
    if found:
        try:
            result = found(call := LibraryCall(m, name, arguments, site))
        except NotModelled:
            pass
        else:
            for argument in (each for each in arguments if id(each) not in call.seen):
                leave_open(m, argument, f"passed to `{call.short_name}`", "what that reads of it is not modelled")
            return result
    if may_call_tools(name):
        m.record(Gap(site, f"`{name}` is in a module that is not analysed, so it may call tools"))
        return untracked(
            f"`{name}` is not analysed", call_unmodelled(m, f"`{name}` is not analysed", arguments).provenance
        )
    return call_unmodelled(m, f"`{name}` is not modelled", arguments)


@module_model("time", "uuid", "hashlib", "decimal", "fractions", "zoneinfo", "typing")
@model("input", "hash", "open", "slice", "bytes", "complex", "decimal.Decimal.from_float")
def harmless(call: LibraryCall) -> Value:
    """The result is not modelled, but the arguments stay as they are."""
    call.m.recorder.consume(call.provenance.influences)
    return unknown(f"`{call.name}` is not modelled", call.provenance)


@module_model("logging", "warnings", "traceback")
@model("id", "object")
def indifferent(call: LibraryCall) -> Value:
    """As `harmless`, for a function that takes any kind of value."""
    call.takes_anything()
    return harmless(call)
