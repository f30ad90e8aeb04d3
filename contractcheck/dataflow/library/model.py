"""How a model is written."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from contractcheck.dataflow.domain.callables import Closure, Library, Partial, Passed, ToolFunction
from contractcheck.dataflow.domain.heap import ITERATOR, Box, Content, Entries, Items
from contractcheck.dataflow.domain.provenance import Provenance
from contractcheck.dataflow.domain.values import NOTHING, Value, join_all, unknown
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.loops import mapped
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE, Const, Shape


class NotModelled(Exception):
    """The call does not have the form that its model expects."""


class LibraryCall:
    """One call of a library function. For a method, the receiver is argument 0."""

    def __init__(self, m: Machine, name: str, arguments: Sequence[Passed], site: Site) -> None:
        self.m, self.name, self.arguments, self.site = m, name, arguments, site
        self.positional = [argument for argument in arguments if argument.is_positional]
        self.has_spread = any(argument.stars for argument in arguments)
        self._allocations = 0
        # The arguments that the model has looked at. It vouches for those, and the others are left open.
        self.seen: set[int] = set()

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def provenance(self) -> Provenance:
        return self.m.provenance_of(*(argument.value for argument in self.arguments))

    def given(self, index: int | None, keyword: str | None = None) -> Passed | None:
        if index is not None:
            if self.has_spread and any(argument.stars for argument in self.positional[: index + 1]):
                raise NotModelled
            if index < len(self.positional):
                return self._see(self.positional[index])
        for each in self.arguments if keyword else ():
            if each.keyword == keyword:
                return self._see(each)
        return None

    def takes_anything(self) -> None:
        """The function reads no field of any argument, or the model has checked them all."""
        self.seen.update(map(id, self.arguments))

    def takes_any_data(self) -> None:
        """As `takes_anything`, except for the arguments that are active."""
        self.seen.update(id(each) for each in self.arguments if not is_active(each.value))

    def _see(self, argument: Passed) -> Passed:
        self.seen.add(id(argument))
        return argument

    def at(self, index: int | None, keyword: str | None = None) -> Passed:
        if (argument := self.given(index, keyword)) is None:
            raise NotModelled
        return argument

    def value(self, index: int | None, keyword: str | None = None) -> Value:
        return self.m.opened(self.at(index, keyword).value)

    def optional(self, index: int | None, keyword: str | None = None) -> Value | None:
        """The argument, unless it is left out or is `None`."""
        argument = self.given(index, keyword)
        return argument.value if argument and argument.value.shapes != (NONE,) else None

    def items(self, index: int | None, keyword: str | None = None) -> Items:
        return self.items_of(self.at(index, keyword))

    def items_of(self, argument: Passed) -> Items:
        return iterate(self.m, self._see(argument).value, argument.site, f"passed to `{self.short_name}`")

    def spread(self, items: Items) -> list[Passed]:
        """The arguments that `*` makes of them."""
        if items.exact is None:
            return [Passed(items.element, self.site, stars=1)]
        return [Passed(each, self.site) for each in items.exact]

    def boxes(self) -> list[tuple[Box, Content]]:
        """The receiver's containers, each with its content."""
        found = [(shape, self.m.content(shape)) for shape in self.value(0).shapes if isinstance(shape, Box)]
        if not found:
            raise NotModelled
        return found

    def gives(self, *shapes: Shape) -> Value:
        return Value(shapes, self.provenance)

    def fresh_key(self) -> Hashable:
        """Tells apart the things that one call makes."""
        self._allocations += 1
        return self.site, self.name, self._allocations

    def new(self, cls: type, content: Content, many: bool = False) -> Value:
        """With `many`, it stands for several containers, such as the rows of a table."""
        made = self.m.allocate(self.fresh_key(), cls, content)
        assert isinstance(made.shapes[0], Box)
        made.shapes[0].many |= many
        return made

    def new_list(self, values: Iterable[Value]) -> Value:
        return self.new(list, Items.of(values))

    def new_tuple(self, values: Iterable[Value]) -> Value:
        return self.new(tuple, Items.of(values))

    def new_like(self, source: Passed, cls: type, items: Items) -> Value:
        """A container whose elements were chosen as those of `source` were."""
        return self.new(cls, items).under(source.value.provenance.control)

    def new_iterator(self, items: Items) -> Value:
        return self.new(ITERATOR, items)

    def new_object(self, cls: str, **state: Value) -> Value:
        """An object of a library's class. Its methods are modelled under `cls`, and find their `state` in it."""
        self._allocations += 1
        made = self.m.allocate((self.site, self._allocations, cls), object, Entries(dict(state.items())))
        assert isinstance(made.shapes[0], Box)
        made.shapes[0].library = cls
        return made

    def new_record(self, cls: str, fields: dict[str, Value]) -> Value:
        """A library's named tuple."""
        return self.new_object(cls, items=self.new_tuple(fields.values()), **fields)

    def held(self, name: str, owner: Value | None = None) -> Value:
        """A part of the state of a library's object: by default, of the receiver."""
        owner = owner or self.at(0).value
        parts = [entries.fields.get(name, NOTHING) for shape in owner.shapes if (entries := self.m.entries(shape))]
        if library_class(self.m, owner) is None:
            raise NotModelled
        return join_all(parts).under(owner.provenance.control)

    def hold(self, name: str, value: Value, owner: Value | None = None) -> None:
        boxes = [shape for shape in (owner or self.at(0).value).shapes if isinstance(shape, Box)]
        for box in boxes:
            if entries := self.m.entries(box):
                self.m.update(box, entries.with_field(name, value.under(self.m.state.control)), len(boxes) == 1)

    def text(self, index: int | None, keyword: str | None = None, default: str | None = None) -> str:
        """An argument that the model can only follow if it is one known text."""
        argument = self.given(index, keyword)
        known = argument.value.constant if argument else Const(default)
        if known is None or not isinstance(known.value, str):
            raise NotModelled
        return known.value

    @staticmethod
    def texts(items: Items) -> list[str]:
        """As `text`, for the elements of a container."""
        known = [each.constant.value for each in items.exact or () if each.constant]
        if items.exact is None or len(known) < len(items.exact) or not all(isinstance(each, str) for each in known):
            raise NotModelled
        return known

    def delegate(self, name: str, *arguments: Value | Passed) -> Value:
        """What another library function gives here."""
        return self.apply_apart(Value((Library(name),)), *arguments)

    def method_named(self, owner: Passed, name: str) -> Value:
        return read_attribute(self.m, self._see(owner).value, name, owner.site, self.site, is_called=True)

    def method(self, owner: Passed, name: str, *arguments: Value | Passed) -> Value:
        return self.apply_apart(self.method_named(owner, name), *arguments)

    def apply_apart(self, function: Value, *arguments: Value | Passed) -> Value:
        """One of several calls that are made at this site. What each makes is its own."""
        passed = [self._see(each) if isinstance(each, Passed) else Passed(each, self.site) for each in arguments]
        self._allocations += 1
        outer, self.m.context = self.m.context, self.m.context.enter((self.site, "apart", self._allocations))
        try:
            return self.m.call(function, passed, self.site)
        finally:
            self.m.context = outer

    def apply(self, function: Value, *values: Value) -> Value:
        return self.m.call_with(function, self.site, *values)

    def map(self, function: Value, items: Items) -> Items:
        return mapped(self.m, items, self.site, lambda element: self.apply(function, element))


def is_active(value: Value) -> bool:
    """Whether it is a function, which other code may call, or a library's object, which it may change."""
    return any(
        isinstance(each, Closure | Partial | ToolFunction) or getattr(each, "library", None) for each in value.shapes
    )


LibraryModel = Callable[[LibraryCall], Value]

MODELS: dict[str, LibraryModel] = {}
MODULE_MODELS: dict[str, LibraryModel] = {}


def model(*names: str, of: str = "") -> Callable[[LibraryModel], LibraryModel]:
    """Register a model for dotted names. With `of`, each of `names` is a space-separated list of its members."""

    def register(function: LibraryModel) -> LibraryModel:
        MODELS.update(
            dict.fromkeys([f"{of}.{name}" for group in names for name in group.split()] if of else names, function)
        )
        return function

    return register


def module_model(*prefixes: str) -> Callable[[LibraryModel], LibraryModel]:
    """Register a model for everything in a module or class that has none of its own."""

    def register(function: LibraryModel) -> LibraryModel:
        MODULE_MODELS.update(dict.fromkeys(prefixes, function))
        return function

    return register


def harmless(call: LibraryCall) -> Value:
    """The result is not modelled, but the arguments stay as they are."""
    call.m.recorder.consume(call.provenance.influences)
    return unknown(f"`{call.name}` is not modelled", call.provenance)


@module_model("warnings", "traceback")
@model("id", "object")
def indifferent(call: LibraryCall) -> Value:
    """As `harmless`, for a function that takes any kind of value."""
    call.takes_any_data()
    return harmless(call)
