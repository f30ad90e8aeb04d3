"""Subscripts and attributes of frames, series and rows, and `loc` and its kin."""

from dataclasses import replace

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Entries
from contractcheck.dataflow.domain.values import Value, constant
from contractcheck.dataflow.library._on_demand.frames.table import (
    ARRAY,
    FRAME,
    ROW,
    SERIES,
    Table,
    cells_of,
    change,
    column,
    deciding,
    labels,
    made,
    method,
    not_known,
    own_class,
    scalar,
    selected,
    stored,
    table_of,
)
from contractcheck.dataflow.library.model import MODELS, LibraryCall, NotModelled
from contractcheck.dataflow.python.comparisons import compare, may_equal
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.iteration import iterate, keys_of
from contractcheck.dataflow.python.stores import lookup, with_entry
from contractcheck.shapes.shape import BOOL, INT

INDEXER, COLUMNS = "pandas.Indexer", "pandas.Index"

# Any other name that is not called must be a column's. A method that is only named is taken for one of these.
_NO_COLUMNS = frozenset(
    """T abs agg aggregate all any apply array attrs axes cat count describe dt dtype dtypes flags get groups hasnans
    indices info is_monotonic_decreasing is_monotonic_increasing is_unique keys max mean median min name names nbytes
    ndim ngroups plot sparse std str style sum update values""".split()
)


def one_column(call: LibraryCall, table: Table, key: Passed) -> Table:
    cell = column(call, table, key)
    name = key.value.constant
    return table.having({name.value: cell}) if name else replace(table, columns=Entries(rest_key=key.value, rest=cell))


def is_name(key: Value) -> bool:
    return bool(key.shapes) and all(shape.python_type in (str, int) for shape in key.shapes)


def _mask(call: LibraryCall, key: Value) -> Value | None:
    is_many = library_class(call.m, key) in (SERIES, ARRAY) or all(shape.python_type is list for shape in key.shapes)
    cell = cells_of(call, key) if is_many else None
    return (
        cell
        if cell
        and cell.shapes
        and all(shape.python_type in (bool, None) for shape in cell.shapes)
        and (library_class(call.m, key) or not cell.unknown)
        else None
    )


@method("__getitem__", FRAME)
def _columns(call: LibraryCall) -> Value:
    table, key = table_of(call), call.at(1)
    if is_name(key.value):
        return made(call, SERIES, one_column(call, table, key))
    if mask := _mask(call, key.value):
        return made(call, FRAME, table.under(deciding(call, [mask])))
    return made(call, FRAME, table.having(selected(call, table, key)))


@method("__getitem__", SERIES, ARRAY)
def _cells(call: LibraryCall) -> Value:
    return _rows(call, own_class(call), table_of(call), call.at(1), by_label=own_class(call) == SERIES)


@method("__getitem__", ROW)
def _cell(call: LibraryCall) -> Value:
    table, key = table_of(call), call.at(1)
    if all(shape.python_type is str for shape in key.value.shapes):
        return scalar(column(call, table, key))
    return made(call, ROW, table.having(selected(call, table, key))) if not is_name(key.value) else scalar(table.cell)


@method("__getslice__", FRAME, SERIES, ARRAY)
def _slice(call: LibraryCall) -> Value:
    return made(call, own_class(call), table_of(call))


@method("__getslice__", INDEXER)
def _slice_rows(call: LibraryCall) -> Value:
    owner = call.held("owner")
    return made(call, library_class(call.m, owner) or FRAME, table_of(call, owner))


def _rows(call: LibraryCall, cls: str, table: Table, key: Passed, by_label: bool) -> Value:
    """One row or cell for one label or position; for several, an object of the same class."""
    value = key.value
    if all(shape.python_type in (str, int, float) for shape in value.shapes):
        known = table.label if by_label else Value((INT,))
        is_text = all(shape.python_type is str for shape in value.shapes)
        if is_text and not any(may_equal(mine, theirs) for mine in known.shapes for theirs in value.shapes):
            action, remedy = "used as the label of a row, and no row has it", "use a label of the index, or a column"
            return fail(call.m, value, key.site, action, exception="KeyError", remedy=remedy)
        if by_label and not table.is_unique:
            raise NotModelled
        table = table.under(deciding(call, [value]))
        return made(call, ROW, table) if cls == FRAME else scalar(table.cell)
    is_slice = all(shape.python_type is slice for shape in value.shapes)
    if (
        not is_slice
        and library_class(call.m, value) not in (SERIES, ARRAY)
        and any(s.python_type is not list for s in value.shapes)
    ):
        raise NotModelled
    chosen = table if is_slice else table.under(deciding(call, [cells_of(call, value)]))
    return made(call, cls, chosen if is_slice or _mask(call, value) else replace(chosen, is_unique=False))


def _pair(call: LibraryCall, key: Passed) -> tuple[Passed, Passed | None]:
    if not any(shape.python_type is tuple for shape in key.value.shapes):
        return key, None
    parts = call.items_of(key).exact
    if parts is None or len(parts) != 2:
        raise NotModelled
    return Passed(parts[0], key.site), Passed(parts[1], key.site)


@method("__getitem__", INDEXER)
def _locate(call: LibraryCall) -> Value:
    owner, by_label = call.held("owner"), call.held("by_label").constant == constant(True).constant
    table, cls, (rows, columns) = table_of(call, owner), library_class(call.m, owner) or FRAME, _pair(call, call.at(1))
    if columns and (not by_label or cls != FRAME or len(table.levels.fields) > 1 or not table.levels.is_closed):
        raise NotModelled
    if columns and is_name(columns.value):
        table, cls = one_column(call, table, columns), SERIES
    elif columns:
        table = table.having(selected(call, table, columns))
    return _rows(call, cls, table, rows, by_label)


def with_column(call: LibraryCall, table: Table, key: Value, value: Value) -> Table:
    if not is_name(key):
        raise NotModelled
    cell = cells_of(call, value).under(call.m.state.control)
    return replace(table, columns=with_entry(table.columns, key, cell))


@method("__setitem__", FRAME)
def _store(call: LibraryCall) -> Value:
    return change(call, with_column(call, table_of(call), call.at(1).value, call.at(2).value))


@method("__setitem__", INDEXER)
def _store_some(call: LibraryCall) -> Value:
    owner, (rows, key) = call.held("owner"), _pair(call, call.at(1))
    if key is None or library_class(call.m, owner) != FRAME or not all(s.python_type is str for s in key.value.shapes):
        raise NotModelled
    table, old = table_of(call, owner), lookup(table_of(call, owner).columns, key.value)
    new = cells_of(call, call.at(2).value).under(deciding(call, [cells_of(call, rows.value)]))
    is_numbered = not table.levels.fields and all(shape.python_type is int for shape in rows.value.shapes)
    if is_name(rows.value) and not is_numbered:  # It may add a row.
        table = replace(table, levels=not_known("the index"))
    return change(
        call, replace(table, columns=with_entry(table.columns, key.value, stored(old.join(new), not old.shapes))), owner
    )


@method("__delitem__", FRAME)
def _delete(call: LibraryCall) -> Value:
    return change(call, table_of(call).without(selected(call, table_of(call), call.at(1))))


@method("__setattr__", FRAME)
def _rename_all(call: LibraryCall) -> Value:
    if call.text(1) != "columns":
        raise NotModelled
    table = table_of(call)
    # A tool's record may list its fields in any order.
    cell = table.cell.with_provenance(call.m.provenance_of(table.cell))
    header, old = labels(call, call.at(2)), table.columns
    in_order = old.is_closed and not old.optional and not old.declared and len(old.fields) == len(header)
    return change(
        call, table.having(dict(zip(header, old.fields.values() if in_order else [cell] * len(header), strict=True)))
    )


@method("__getattr__", FRAME, SERIES, ROW, ARRAY)
def _attribute(call: LibraryCall) -> Value:
    owner, name, cls, table = call.at(0), call.text(1), own_class(call), table_of(call)
    size = Value((INT,), call.m.provenance_of(Value((), table.source)))
    if name in ("loc", "at", "iloc", "iat") and cls != ROW:
        indexer = call.new_object(INDEXER, owner=owner.value, by_label=constant(name in ("loc", "at")))
        return indexer.with_provenance(owner.value.provenance)
    if name in ("size", "shape", "empty"):
        shape = call.new_tuple([size] * (2 if cls == FRAME else 1))
        return shape if name == "shape" else size.narrowed([BOOL]) if name == "empty" else size
    if (cls, name) in ((FRAME, "columns"), (ROW, "index")):
        row = call.new(dict, table.columns).with_provenance(table.source)
        return call.new_object(COLUMNS, _row=row, items=call.new(list, keys_of(table.columns, row)))
    if name == "index" and cls in (FRAME, SERIES):
        return made(call, ARRAY, Table(Entries({None: table.label})))
    if cls == SERIES and name in ("values", "str", "dt"):
        return made(call, ARRAY if name == "values" else f"{SERIES}.{name}", table)
    if f"{cls}.{name}" in MODELS:
        return Value((Partial(Value((Library(f"{cls}.{name}"),)), (owner,)),))
    if cls not in (FRAME, ROW) or name in _NO_COLUMNS or name.startswith(("_", "to_")):
        raise NotModelled
    if call.m.tries and not lookup(table.columns, constant(name)).shapes:  # It raises no `KeyError`.
        raise NotModelled
    return call.delegate(f"{cls}.__getitem__", owner, call.at(1))


@method("__len__", FRAME, SERIES, ARRAY, ROW)
def _length(call: LibraryCall) -> Value:
    return Value((INT,), call.m.provenance_of(Value((), table_of(call).source)).join(call.at(0).value.provenance))


@method("__iter__ keys", FRAME)
def _names(call: LibraryCall) -> Value:
    if call.short_name == "keys":
        return call.delegate(f"{FRAME}.__getattr__", call.at(0), constant("columns"))
    return call.new(list, keys_of(table_of(call).columns, Value((), table_of(call).source)))


@method("tolist to_list", COLUMNS)
def _listed(call: LibraryCall) -> Value:
    return call.new(list, iterate(call.m, call.held("items"), call.site))


@method("__operate__", COLUMNS, FRAME, ROW)
def _has_column(call: LibraryCall) -> Value:
    if not call.text(2).endswith("in"):
        raise NotModelled
    key, owner = call.at(0), call.at(1)
    return compare(call.m, call.text(2), key.value, call.held("_row", owner.value), (key.site, owner.site), call.site)


@method("get to_dict", ROW)
def _as_dict(call: LibraryCall) -> Value:
    table = table_of(call).map(scalar) if call.short_name == "get" else table_of(call)
    row = call.new(dict, table.columns).with_provenance(table.source)
    return (
        call.delegate("dict.get", Passed(row, call.at(0).site), *call.arguments[1:])
        if call.short_name == "get"
        else row
    )
