"""`groupby`, and what is computed for each group."""

from collections.abc import Hashable
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import Entries, Items
from contractcheck.dataflow.domain.values import Value, constant
from contractcheck.dataflow.library._on_demand.frames.indexing import is_name, one_column
from contractcheck.dataflow.library._on_demand.frames.methods import reduced_columns
from contractcheck.dataflow.library._on_demand.frames.series import REDUCTIONS, reduced
from contractcheck.dataflow.library._on_demand.frames.table import (
    FRAME,
    SERIES,
    Table,
    column,
    flag,
    labels,
    made,
    method,
    only,
    own_class,
    present,
    selected,
    table_of,
    unfollowed,
)
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, is_active, module_model
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.stores import lookup
from contractcheck.shapes.shape import INT, Const

# The keys of the groups are kept as the levels of the index.
GROUPS, COLUMN_GROUPS = "pandas.DataFrameGroupBy", "pandas.SeriesGroupBy"

module_model(GROUPS, COLUMN_GROUPS)(unfollowed)


@method("groupby", FRAME)
def _group(call: LibraryCall) -> Value:
    only(call, 2, "by as_index sort observed")
    table, by = table_of(call), call.at(1, "by")
    keys = {name: present(cell) for name, cell in selected(call, table, by, or_level=True).items()}
    grouped = replace(table, levels=Entries(keys), is_unique=len(keys) == 1)
    as_index = constant(flag(call, "as_index", default=True))
    return made(call, GROUPS, grouped, as_index=as_index, frame=call.at(0).value, by_name=constant(is_name(by.value)))


@method("__getitem__ __getattr__", GROUPS)
def _pick(call: LibraryCall) -> Value:
    table, key = table_of(call), call.at(1)
    if call.short_name == "__getattr__" and not lookup(table.columns, key.value).shapes:
        raise NotModelled
    state = {name: call.held(name) for name in ("as_index", "frame", "by_name")}
    if is_name(key.value):
        return made(call, COLUMN_GROUPS, one_column(call, table, key), **state)
    return made(call, GROUPS, table.having(selected(call, table, key)), **state)


def _summary(call: LibraryCall, cls: str, table: Table) -> Value:
    if call.held("as_index").constant == Const(True):
        return made(call, cls, table)
    if cls == SERIES and None in table.columns.fields:
        table = table.having({"size": table.cell})
    return call.delegate(f"{FRAME}.reset_index", made(call, FRAME, table))


@method(REDUCTIONS, GROUPS, COLUMN_GROUPS)
def _reduce(call: LibraryCall) -> Value:
    only(call, 1, "numeric_only")
    table, name = table_of(call), call.short_name
    if name == "size":
        count = Value((INT,), call.m.provenance_of(table.label))
        is_named = own_class(call) == COLUMN_GROUPS and call.held("as_index").constant == Const(True)
        return _summary(call, SERIES, table.holding(count) if is_named else table.having({None: count}))
    if own_class(call) == COLUMN_GROUPS:
        return _summary(call, SERIES, table.holding(reduced(call, table.cell, name)))
    return _summary(call, FRAME, reduced_columns(call, table.without(table.levels.fields), name))


def _aggregated(call: LibraryCall, cell: Value, function: Value) -> Value:
    if function.constant:
        return reduced(call, cell, str(function.constant.value))
    if not is_active(function) and not all(isinstance(shape, Library) for shape in function.shapes):
        raise NotModelled
    group = made(call, SERIES, replace(table_of(call, call.held("frame")), columns=Entries({None: cell})))
    return call.map(function, Items(None, group)).element


@method("agg aggregate", GROUPS, COLUMN_GROUPS)
def _aggregate(call: LibraryCall) -> Value:
    table, given, is_column = table_of(call), call.given(1), own_class(call) == COLUMN_GROUPS
    fields: dict[Hashable, Value] = {}
    if given and len(call.arguments) > 2:
        raise NotModelled
    if given and is_column and all(shape.python_type is list for shape in given.value.shapes):
        fields = {name: _aggregated(call, table.cell, constant(name)) for name in labels(call, given)}
    elif given and is_column:
        return _summary(call, SERIES, table.holding(_aggregated(call, table.cell, given.value)))
    elif given:
        if len(given.value.shapes) > 1 or not call.m.entries(given.value.shapes[0]):
            raise NotModelled
        wanted = as_entries(call.m, given.value, given.site, "passed to `agg`")
        for name, function in wanted.fields.items():
            fields[name] = _aggregated(call, column(call, table, Passed(constant(name), call.site)), function)
        if not wanted.is_closed:
            raise NotModelled
    for named in () if given else call.arguments[1:]:
        pair = (table.cell, named.value) if is_column else call.items_of(named).exact or ()
        if len(pair) != 2:
            raise NotModelled
        cell = pair[0] if is_column else column(call, table, Passed(pair[0], call.site))
        fields[named.keyword] = _aggregated(call, cell, pair[1])
    call.takes_anything()
    return _summary(call, FRAME, table.having(fields))


@method("transform", COLUMN_GROUPS)
def _transform(call: LibraryCall) -> Value:
    table = table_of(call)
    columns = table.holding(reduced(call, table.cell, call.text(1))).columns
    return made(call, SERIES, replace(table_of(call, call.held("frame")), columns=columns))


@method("__iter__", GROUPS, COLUMN_GROUPS)
def _each(call: LibraryCall) -> Value:
    table = table_of(call)
    key = table.label if call.held("by_name").constant == Const(True) else call.new_tuple(table.levels.fields.values())
    rows = replace(table_of(call, call.held("frame")), columns=table.columns)
    return call.new(
        list, Items(None, call.new_tuple([key, made(call, FRAME if own_class(call) == GROUPS else SERIES, rows)]))
    )
