"""How a model is written, and how a call of a library function finds its model."""

from collections.abc import Callable, Iterable, Sequence

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import ITERATOR, Box, Content, Items
from contractcheck.dataflow.domain.provenance import Provenance
from contractcheck.dataflow.domain.values import Value, unknown
from contractcheck.dataflow.engine.machine import Machine, calls
from contractcheck.dataflow.python.escapes import call_unmodelled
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
                return self.positional[index]
        return next((argument for argument in self.arguments if keyword and argument.keyword == keyword), None)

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
        return iterate(self.m, argument.value, argument.site, f"passed to `{self.short_name}`")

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
            return found(LibraryCall(m, name, arguments, site))
        except NotModelled:
            pass
    return call_unmodelled(m, f"`{name}` is not modelled", arguments)


@module_model(
    "logging", "warnings", "traceback", "time", "uuid", "hashlib", "decimal", "fractions", "zoneinfo", "typing"
)
@model("input", "id", "hash", "open", "slice", "object", "bytes", "complex", "decimal.Decimal.from_float")
def harmless(call: LibraryCall) -> Value:
    """The result is not modelled, but the arguments stay as they are."""
    call.m.recorder.consume(call.provenance.influences)
    return unknown(f"`{call.name}` is not modelled", call.provenance)
