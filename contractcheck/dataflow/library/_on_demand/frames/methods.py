"""The methods of a frame that keep, pick, rename or hand out its columns."""

import ast
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Closure, Passed
from contractcheck.dataflow.domain.heap import Entries, Items
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant, unknown
from contractcheck.dataflow.library._on_demand.frames.indexing import with_column
from contractcheck.dataflow.library._on_demand.frames.series import applied, filled, reduced
from contractcheck.dataflow.library._on_demand.frames.table import (
    FRAME,
    ROW,
    SERIES,
    Table,
    cells_of,
    change,
    column,
    deciding,
    flag,
    made,
    method,
    not_known,
    only,
    own_class,
    present,
    result,
    selected,
    stored,
    table_of,
)
from contractcheck.dataflow.library.model import LibraryCall, NotModelled
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.names import peek
from contractcheck.dataflow.python.samples import MAX_TEXT
from contractcheck.quiet import quietly
from contractcheck.shapes.shape import STR, Const

# Where each of these methods is told the columns that choose or order the rows.
_CHOOSING = {
    "sort_values": (1, "by"),
    "nlargest": (2, "columns"),
    "nsmallest": (2, "columns"),
    "drop_duplicates": (1, "subset"),
    "dropna": (None, "subset"),
}


@method(" ".join(_CHOOSING) + " head tail copy sample sort_index round", FRAME)
def _some_rows(call: LibraryCall) -> Value:
    only(call, 3, "by columns subset n ascending inplace keep how deep frac random_state na_position decimals")
    table, place = table_of(call), _CHOOSING.get(call.short_name)
    if place and (given := call.given(*place)):
        cells = selected(call, table, given, or_level=call.short_name == "sort_values")
        table = table.under(deciding(call, cells.values()))
        for key, cell in cells.items() if call.short_name == "dropna" and not call.given(None, "how") else ():
            table = replace(table, columns=table.columns.with_field(key, present(cell)))
    return result(call, table)


@method("query", FRAME)
def _query(call: LibraryCall) -> Value:
    only(call, 2, "inplace")
    table, text, tree = table_of(call), call.text(1), None
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), quietly():
        tree = ast.parse(text.strip().replace("@", "_own_"), mode="eval") if len(text) < MAX_TEXT // 8 else None
    if tree is None or any(isinstance(node, ast.Call | ast.Attribute | ast.Subscript) for node in ast.walk(tree)):
        raise NotModelled
    cells: dict[ast.AST, Value] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id.startswith("_own_"):
            call.m.notes.names_read.add(name := node.id.removeprefix("_own_"))
            cells[node] = peek(call.m, name) or NONE_VALUE
        elif isinstance(node, ast.Name) and node.id not in ("index", "inf", "columns"):
            cells[node] = column(call, table, Passed(constant(node.id), call.site), or_level=True)
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, [ast.Eq()], [ast.Constant(str(other))]) if left in cells:
                is_text = all(shape.python_type is str for shape in cells[left].shapes)
                sites = (call.site, call.site)
                cells[node] = (
                    compare(call.m, "==", cells[left], constant(other), sites, call.site) if is_text else NONE_VALUE
                )
    return result(call, table.under(deciding(call, cells.values())))


@method("fillna", FRAME)
def _fill(call: LibraryCall) -> Value:
    only(call, 2, "value inplace")
    given = call.at(1, "value").value
    if any(map(call.m.entries, given.shapes)):
        raise NotModelled
    return result(call, table_of(call).map(lambda cell: filled(cell, given)))


@method("assign", FRAME)
def _assign(call: LibraryCall) -> Value:
    table = table_of(call)
    call.takes_anything()
    for given in call.arguments[1:]:
        is_function = any(isinstance(shape, Closure) for shape in given.value.shapes)
        value = call.apply_apart(given.value, made(call, FRAME, table)) if is_function else given.value
        table = with_column(call, table, constant(given.keyword), value)
    return made(call, FRAME, table)


@method("rename", FRAME)
def _rename(call: LibraryCall) -> Value:
    only(call, 1, "columns inplace")
    table, given = table_of(call), call.value(None, "columns")
    if not all(map(call.m.entries, given.shapes)):
        raise NotModelled
    new, old = as_entries(call.m, given, call.site, "used to rename"), table.columns
    spelled = {key: held.constant.value for key, held in new.fields.items() if held.constant}
    if not new.is_closed or new.optional or len(spelled) < len(new.fields):
        raise NotModelled
    fields = {spelled.get(key, key): cell for key, cell in old.fields.items()}
    optional = frozenset(spelled.get(key, key) for key in old.optional)
    return result(call, replace(table, columns=replace(old, fields=fields, optional=optional, declared=None)))


@method("drop", FRAME)
def _drop(call: LibraryCall) -> Value:
    only(call, 2, "columns axis inplace")
    table, axis = table_of(call), (call.optional(None, "axis") or constant(0)).constant
    given = call.given(None, "columns") or (call.given(1) if axis in (Const(1), Const("columns")) else None)
    if given is None:
        raise NotModelled
    return result(call, table.without(selected(call, table, given)))


@method("set_index", FRAME)
def _set_index(call: LibraryCall) -> Value:
    only(call, 2, "keys inplace drop")
    table = table_of(call)
    levels = selected(call, table, call.at(1, "keys"))
    kept = table.without(levels) if flag(call, "drop", default=True) else table
    return result(call, replace(kept, levels=Entries(levels), is_unique=False))


@method("reset_index", FRAME, SERIES)
@method("to_frame", SERIES)
def _reset_index(call: LibraryCall) -> Value:
    only(call, 2 if call.short_name == "to_frame" else 1, "drop inplace name")
    table = table_of(call)
    if flag(call, "drop"):
        return result(call, replace(table, levels=Entries(), is_unique=True))
    if own_class(call) == SERIES and (call.given(1, "name") or None in table.columns.fields):
        table = table.having({call.text(1, "name") if call.given(1, "name") else 0: table.cell})
    if call.short_name == "reset_index":
        levels = table.levels if table.levels.fields or not table.levels.is_closed else Entries({"index": table.label})
        if None in levels.fields or "index" in levels.fields.keys() & table.columns.fields.keys():
            levels = not_known("what the index is called")
        columns = replace(table.columns, fields={**levels.fields, **table.columns.fields})
        columns = columns if levels.is_closed else replace(columns, rest_key=levels.rest_key, rest=levels.rest)
        table = Table(columns, source=table.source)
    return change(call, table) if flag(call, "inplace") else made(call, FRAME, table)


@method("explode", FRAME)
def _explode(call: LibraryCall) -> Value:
    only(call, 2, "column ignore_index")
    table = table_of(call)
    for key, cell in selected(call, table, call.at(1, "column")).items():
        table = replace(table, columns=table.columns.with_field(key, stored(cells_of(call, cell), may_lack=True)))
    is_numbered = flag(call, "ignore_index")
    return made(call, FRAME, replace(table, levels=Entries() if is_numbered else table.levels, is_unique=is_numbered))


@method("sum mean median min max count nunique", FRAME)
def _reduce(call: LibraryCall) -> Value:
    only(call, 1, "numeric_only")
    return made(call, ROW, reduced_columns(call, table_of(call), call.short_name))


def reduced_columns(call: LibraryCall, table: Table, name: str) -> Table:
    """Columns of other kinds are dropped, or raise, or are joined, by the version of pandas."""
    other = unknown(f"`{name}` of a column that holds no numbers is not modelled")
    return table.map(
        lambda cell: (
            reduced(call, cell, name)
            if name in ("count", "nunique", "first", "last")
            or all(s.python_type in (int, float, bool) for s in present(cell).shapes)
            else other.with_provenance(other.provenance.join(call.m.provenance_of(cell)))
        )
    )


@method("iterrows itertuples", FRAME)
def _rows(call: LibraryCall) -> Value:
    only(call, 1, "index")
    table = table_of(call)
    if call.short_name == "iterrows":
        return call.new_iterator(Items(None, call.new_tuple([table.label, made(call, ROW, table)])))
    if not table.columns.is_closed:
        raise NotModelled
    fields: dict[Hashable, Value] = {"Index": table.label} if flag(call, "index", default=True) else {}
    cells = [*fields.values(), *table.columns.fields.values()]
    in_order = not table.columns.declared and not table.columns.optional
    items = call.new(tuple, Items.of(cells) if in_order else Items.of(cells).some())
    table = replace(table, columns=replace(table.columns, fields={**fields, **table.columns.fields}))
    return call.new_iterator(Items(None, made(call, "pandas.Tuple", table, items=items)))


@method("__getattr__", "pandas.Tuple")
def _field(call: LibraryCall) -> Value:
    if call.text(1).startswith("_") or call.text(1) in ("count", "index") or call.m.tries:
        raise NotModelled
    return column(call, table_of(call), call.at(1))


@method("apply", FRAME)
def _apply(call: LibraryCall) -> Value:
    only(call, 2, "axis")
    if call.at(None, "axis").value.constant not in (Const(1), Const("columns")):
        raise NotModelled
    table = table_of(call)
    cell = call.map(call.at(1).value, Items(None, made(call, ROW, table))).element
    return applied(call, table.having({None: table.cell}), cell)


@method("to_dict", FRAME)
def _to_dict(call: LibraryCall) -> Value:
    table, form = table_of(call), call.text(1, "orient", default="dict")
    if form in ("records", "index"):
        row = call.new(dict, table.columns, many=True).with_provenance(table.source)
        if form == "records":
            return call.new(list, Items(None, row)).under(table.source.control)
        return call.new(dict, Entries(rest_key=table.label, rest=row))
    if form not in ("list", "dict"):
        raise NotModelled
    label = table.label
    listed = table.map(
        lambda cell: (
            call.new(list, Items(None, cell)) if form == "list" else call.new(dict, Entries(rest_key=label, rest=cell))
        )
    )
    return call.new(dict, listed.columns).with_provenance(table.source)


@method("to_string to_markdown to_csv to_json to_html", FRAME, SERIES, ROW)
def _to_text(call: LibraryCall) -> Value:
    only(call, 2, "index header sep orient indent float_format tablefmt columns encoding")
    table = table_of(call)
    if given := call.given(None, "columns"):
        table = table.having(selected(call, table, given))
    text = Value((STR,), call.m.provenance_of(table.cell, table.label))
    if (target := call.given(1)) is None:
        return text
    is_path = all(shape.python_type not in (None, object) for shape in target.value.shapes)
    call.method(Passed(call.delegate("open", target, constant("w")), call.site) if is_path else target, "write", text)
    return NONE_VALUE
