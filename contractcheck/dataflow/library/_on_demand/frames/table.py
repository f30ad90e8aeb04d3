"""What is known of a frame or a series, and how that is kept in a library's object."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.provenance import NO_ORIGINS, NOWHERE, Origins, Output, Provenance
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant, join_all, unknown
from contractcheck.dataflow.library.model import LibraryCall, LibraryModel, NotModelled, is_active, model
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.catalogue import FROM_NUMPY
from contractcheck.dataflow.python.conditions import deciders
from contractcheck.dataflow.python.escapes import call_unmodelled, escape
from contractcheck.dataflow.python.failures import fail, leave_open
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.stores import lookup
from contractcheck.dataflow.python.subscripts import read_item
from contractcheck.english.words import names
from contractcheck.shapes.shape import INT, NONE, NUMBER, Const, Scalar

# A row is a series too, but one whose labels are a frame's columns.
FRAME, SERIES, ROW, ARRAY = "pandas.DataFrame", "pandas.Series", "pandas.Row", "numpy.ndarray"

_CHANGES_ITS_OBJECT = frozenset("insert isetitem pop update pipe fill put resize sort itemset".split())


class _Missing(Scalar):
    __slots__ = ()


NAN = _Missing(float)


@dataclass(frozen=True)
class Table:
    """A series is a table of one column."""

    columns: Entries
    # The levels of the index by name. Row numbers have none, and an index that is not known has a `rest`.
    levels: Entries = Entries()  # noqa: RUF009
    # Whether a label names one row at most.
    is_unique: bool = True
    # Where the rows come from, and what has chosen among them.
    source: Provenance = NOWHERE

    @property
    def cell(self) -> Value:
        return join_all([*self.columns.fields.values(), self.columns.rest]).under(self.source.control)

    @property
    def name(self) -> Value:
        return constant(next(iter(self.columns.fields))) if self.is_named else unknown("its name is not known")

    @property
    def is_named(self) -> bool:
        return len(self.columns.fields) == 1 and self.columns.is_closed

    @property
    def label(self) -> Value:
        levels = [*self.levels.fields.values(), *([] if self.levels.is_closed else [self.levels.rest])]
        if len(levels) > 1:
            return unknown("an index of several levels is not modelled", join_all(levels).provenance)
        return (levels[0] if levels else Value((INT,))).under(self.source.control)

    def under(self, control: Origins) -> "Table":
        return replace(self, source=self.source.under(control))

    def having(self, fields: Mapping[Hashable, Value]) -> "Table":
        return replace(self, columns=Entries(fields))

    def without(self, keys: Iterable[Hashable]) -> "Table":
        columns = self.columns
        for key in keys:
            columns = columns.without(key)
        return replace(self, columns=replace(columns, declared=None))

    def map(self, change: Callable[[Value], Value]) -> "Table":
        fields = {key: change(cell) for key, cell in self.columns.fields.items()}
        rest = self.columns.rest if self.columns.is_closed else change(self.columns.rest)
        return replace(self, columns=replace(self.columns, fields=fields, rest=rest))

    def holding(self, cell: Value) -> "Table":
        return self.map(lambda _: cell)


def not_known(what: str, provenance: Provenance = NOWHERE) -> Entries:
    anything = unknown(f"{what} is not known", provenance)
    return Entries(rest_key=anything, rest=anything)


def table_of(call: LibraryCall, value: Value | None = None) -> Table:
    row, levels = call.held("_row", value), call.held("_levels", value)
    if not row.shapes or call.m.opened(row).unknown:
        raise NotModelled
    columns, index = (as_entries(call.m, Value(each.shapes), call.site, "read") for each in (row, levels))
    return Table(columns, index, call.held("_is_unique", value).constant == Const(True), row.provenance)


def _state(call: LibraryCall, table: Table) -> dict[str, Value]:
    row = call.new(dict, table.columns).with_provenance(table.source)
    return {"_row": row, "_levels": call.new(dict, table.levels), "_is_unique": constant(table.is_unique)}


def made(call: LibraryCall, cls: str, table: Table, **more: Value) -> Value:
    """It is marked as a tool's data, so that what is not modelled leaves it open."""
    outputs = frozenset(call.m.provenance_of(table.cell).of_kind(Output))
    return call.new_object(cls, **_state(call, table), **more).with_provenance(Provenance(outputs, copied=False))


def change(call: LibraryCall, table: Table, owner: Value | None = None) -> Value:
    for name, value in _state(call, table).items():
        call.hold(name, value, owner)
    return NONE_VALUE


def own_class(call: LibraryCall) -> str:
    return call.name.rpartition(".")[0]


def result(call: LibraryCall, table: Table) -> Value:
    """What a method gives that makes a new object of its own class, unless it is told to work in place."""
    return change(call, table) if flag(call, "inplace") else made(call, own_class(call), table)


def flag(call: LibraryCall, keyword: str, default: bool = False) -> bool:
    if (given := call.given(None, keyword)) and not given.value.constant:
        raise NotModelled
    return bool(given.value.constant.value) if given and given.value.constant else default


def only(call: LibraryCall, positions: int, keywords: str = "") -> None:
    """Any further argument may change what a method means."""
    if len(call.positional) > positions or any(
        each.keyword not in (None, *keywords.split()) for each in call.arguments
    ):
        raise NotModelled


def scalar(cell: Value) -> Value:
    """A cell as numpy hands it out. Its integers are not Python's, and only some tools take them."""
    shapes = dict.fromkeys(NUMBER if shape.python_type in (int, float) else shape for shape in cell.shapes)
    if not shapes:
        raise NotModelled
    provenance = cell.provenance.under(frozenset({FROM_NUMPY}))
    return Value(tuple(shapes), provenance)


def stored(cell: Value, may_lack: bool = False) -> Value:
    return cell.join(Value((NAN,))) if may_lack or NONE in cell.shapes else cell


def present(cell: Value) -> Value:
    kept = [shape for shape in cell.shapes if shape is not NAN and shape != NONE]
    return cell.narrowed(kept) if kept else cell


def cells_of(call: LibraryCall, value: Value) -> Value:
    """What a column holds that is made of a series, a list or one value."""
    if library_class(call.m, value) in (SERIES, ARRAY):
        return table_of(call, value).cell
    if value.shapes and all(
        isinstance(shape, Box) and isinstance(call.m.content(shape), Items) for shape in value.shapes
    ):
        return stored(iterate(call.m, value, call.site).element)
    if any(isinstance(shape, Box) for shape in value.shapes):
        return unknown("what the column holds is not modelled", call.m.provenance_of(value))
    return stored(value)


def labels(call: LibraryCall, given: Passed) -> list[Hashable]:
    """The names of columns, given as one or as a list."""
    is_list = all(shape.python_type is list for shape in given.value.shapes)
    parts = call.items_of(given).exact if is_list else [given.value]
    found = [each.constant.value for each in parts or () if each.constant]
    if parts is None or len(found) < len(parts) or any(isinstance(each, bool) for each in found):
        raise NotModelled
    return found


def column(call: LibraryCall, table: Table, key: Passed, or_level: bool = False) -> Value:
    """What the column holds, or the failure to find it."""
    m, name = call.m, key.value.constant
    if or_level and (level := lookup(table.levels, key.value)).shapes:
        return level.join(lookup(table.columns, key.value))
    if name and not table.columns.declared and not lookup(table.columns, key.value).shapes:
        owner, remedy = call.arguments[0], f"its columns are {names(table.columns.fields) or 'none'}"
        action = f"asked for the column `{name.value}`, which it lacks"
        return fail(m, owner.value, owner.site, action, key.site, exception="KeyError", remedy=remedy)
    row = call.new(dict, table.columns)
    return read_item(m, row.with_provenance(table.source), key.value, call.arguments[0].site, key.site)


def selected(call: LibraryCall, table: Table, given: Passed, or_level: bool = False) -> dict[Hashable, Value]:
    site = given.site if given.value.constant else call.site
    return {key: column(call, table, Passed(constant(key), site), or_level) for key in labels(call, given)}


def deciding(call: LibraryCall, cells: Iterable[Value]) -> Origins:
    """Of cells that choose or order the rows."""
    return NO_ORIGINS.union(*(deciders(call.m, cell) for cell in cells))


def unfollowed(call: LibraryCall) -> Value:
    """What has no model is left open. Few methods change their object, and those that may make it unknown."""
    m, reason = call.m, f"`{call.name}` is not modelled, or not in this form"
    tables = [each for each in call.arguments if (library_class(m, each.value) or "").startswith(("pandas", "numpy"))]
    others = [each for each in call.arguments if not any(each is table for table in tables)]
    call.takes_anything()
    for each in tables:
        leave_open(m, each, f"passed to `{call.short_name.strip('_')}`", reason)
    value = call_unmodelled(m, reason, others, only_reads=True)
    is_change = call.short_name in _CHANGES_ITS_OBJECT or call.short_name.startswith(("__set", "__del"))
    is_change |= any(each.keyword in ("inplace", "out") for each in call.arguments)
    if is_change or call.has_spread or any(is_active(each.value) for each in others):
        escape(m, [each.value for each in tables], reason)
    return Value(value.shapes, value.provenance.join(m.provenance_of(*(each.value for each in tables))))


def method(members: str, *owners: str) -> Callable[[LibraryModel], LibraryModel]:
    """Register a model of these members, which falls back on `unfollowed`."""

    def register(function: LibraryModel) -> LibraryModel:
        def attempt(call: LibraryCall) -> Value:
            try:
                if call.has_spread:
                    raise NotModelled
                return function(call)
            except NotModelled:
                return unfollowed(call)

        for owner in owners:
            model(members, of=owner)(attempt)
        return function

    return register
