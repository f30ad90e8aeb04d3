"""Making a frame: of rows, of columns, or of other frames."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from contractcheck.dataflow.domain.heap import Entries
from contractcheck.dataflow.domain.provenance import Provenance
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant, is_settled
from contractcheck.dataflow.library._on_demand.frames.table import (
    FRAME,
    NAN,
    SERIES,
    Table,
    cells_of,
    deciding,
    flag,
    labels,
    made,
    method,
    not_known,
    only,
    selected,
    stored,
    table_of,
    unfollowed,
)
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, module_model
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.iteration import iterate, keys_of, values_of
from contractcheck.dataflow.python.stores import lookup
from contractcheck.dataflow.python.subscripts import read_item

MAX_NESTING = 4

module_model("pandas", "numpy")(unfollowed)


def _records(call: LibraryCall, value: Value) -> Entries | None:
    value = call.m.opened(value)
    if not value.shapes or not all(map(call.m.entries, value.shapes)):
        return None
    return as_entries(call.m, value, call.site, "taken as a row")


def _of_rows(row: Value, entries: Entries) -> Table:
    fields = {key: stored(cell, key in entries.optional) for key, cell in entries.fields.items()}
    source = row.provenance if entries.declared else Provenance(control=row.provenance.control)
    return Table(replace(entries, fields=fields), source=source)


def _of_sequences(call: LibraryCall, row: Value, header: list[Hashable]) -> Table:
    if not row.shapes:
        return Table(Entries(dict.fromkeys(header, Value((NAN,)))))
    if not all(shape.python_type in (list, tuple) for shape in call.m.opened(row).shapes):
        raise NotModelled
    cells = iterate(call.m, row, call.site)
    if cells.exact is not None and len(cells.exact) != len(header):
        raise NotModelled
    return Table(Entries(dict(zip(header, map(stored, cells.exact or [cells.element] * len(header)), strict=True))))


@method("DataFrame DataFrame.from_records DataFrame.from_dict", "pandas")
def _frame(call: LibraryCall) -> Value:
    only(call, 1, "data columns orient")
    data, header = call.optional(0, "data"), call.given(None, "columns")
    mapping = _records(call, data) if data else None
    if call.text(None, "orient", default="columns") != "columns":
        if not data or not mapping or header or not (rows := _records(call, row := values_of(mapping, data).element)):
            raise NotModelled
        table = replace(_of_rows(row, rows), levels=Entries({"index": keys_of(mapping, data).element}))
    elif mapping:
        if header or not mapping.is_closed or mapping.declared:
            raise NotModelled
        table = Table(Entries({key: cells_of(call, held) for key, held in mapping.fields.items()}, mapping.optional))
        if any(library_class(call.m, held) or _records(call, held) for held in mapping.fields.values()):
            table = replace(table, levels=not_known("the index"), is_unique=False)
    else:
        if data and (call.m.opened(data).unknown or any(shape.python_type is str for shape in data.shapes)):
            raise NotModelled
        row = call.items(0, "data").element if data else Value(())
        if rows := _records(call, row):
            table = _of_rows(row, rows)
            if header:  # A name that no row has gives a column of nothing.
                cells = {key: lookup(table.columns, constant(key)) for key in labels(call, header)}
                table = table.having({key: stored(cell, not cell.shapes) for key, cell in cells.items()})
        elif header or not row.shapes:
            table = _of_sequences(call, row, labels(call, header) if header else [])
        else:
            raise NotModelled
    return made(call, FRAME, table.under((data or NONE_VALUE).provenance.control))


@method("json_normalize", "pandas")
def _normalize(call: LibraryCall) -> Value:
    only(call, 3, "data record_path meta sep")
    data, path, meta = call.at(0, "data"), call.given(1, "record_path"), call.given(2, "meta")
    row = outer = data.value if _records(call, data.value) else call.items_of(data).element
    for key in labels(call, path) if path else ():
        found = read_item(call.m, row, constant(key), data.site, call.site)
        if found.unknown and is_settled(found.unknown):
            return found
        row = found if _records(call, found) else iterate(call.m, found, call.site).element
    if not (entries := _records(call, row)):
        raise NotModelled
    fields = dict(_flattened(call, entries, "", 0))
    table = _of_rows(row, entries) if fields.keys() == entries.fields.keys() else Table(Entries(fields))
    for key in labels(call, meta) if meta and path else ():
        cell = read_item(call.m, outer, constant(key), data.site, call.site)
        table = replace(table, columns=table.columns.with_field(key, cell))
    return made(call, FRAME, table.under(row.provenance.control))


def _flattened(call: LibraryCall, entries: Entries, prefix: str, depth: int) -> Iterator[tuple[Hashable, Value]]:
    if not entries.is_closed or depth > MAX_NESTING:
        raise NotModelled
    for key, cell in entries.fields.items():
        if call.m.opened(cell).unknown:
            raise NotModelled
        plain = cell.narrowed(shape for shape in cell.shapes if not call.m.entries(shape))
        if plain.shapes:
            yield f"{prefix}{key}", stored(plain, key in entries.optional)
        if inner := _records(call, cell.narrowed(filter(call.m.entries, cell.shapes))):
            parts = _flattened(call, inner, f"{prefix}{key}{call.text(None, 'sep', default='.')}", depth + 1)
            yield from ((name, stored(part, bool(plain.shapes) or key in entries.optional)) for name, part in parts)


def frame_of(call: LibraryCall, value: Value) -> Table:
    if library_class(call.m, value) != FRAME:
        raise NotModelled
    return table_of(call, value)


@method("concat", "pandas")
def _concat(call: LibraryCall) -> Value:
    only(call, 1, "objs ignore_index sort")
    table = frame_of(call, call.items(0, "objs").element)
    fields = {key: stored(cell, key in table.columns.optional) for key, cell in table.columns.fields.items()}
    table = replace(table, columns=replace(table.columns, fields=fields), is_unique=flag(call, "ignore_index"))
    return made(call, FRAME, replace(table, levels=Entries()) if table.is_unique else table)


@method("merge", "pandas", FRAME)
def _merge(call: LibraryCall) -> Value:
    only(call, 2, "right how on left_on right_on suffixes sort validate")
    tables = frame_of(call, call.at(0).value), frame_of(call, call.at(1, "right").value)
    how, given = call.text(None, "how", default="inner"), call.given(None, "suffixes")
    suffixes = [each.constant for each in call.items_of(given).exact or ()] if given else []
    if not all(each.columns.is_closed for each in tables) or (given and (len(suffixes) != 2 or None in suffixes)):
        raise NotModelled
    both = [key for key in tables[0].columns.fields if key in tables[1].columns.fields]
    ons = [call.given(None, "on") or call.given(None, name) for name in ("left_on", "right_on")]
    keys = [selected(call, table, on, or_level=True) if on else {} for table, on in zip(tables, ons, strict=True)]
    shared = keys[0].keys() & keys[1].keys() if any(ons) or how == "cross" else set(both)
    fields: dict[Hashable, Value] = {}
    for side, (table, suffix) in enumerate(zip(tables, [s.value for s in suffixes if s] or ["_x", "_y"], strict=True)):
        for key, cell in {**keys[side], **table.columns.fields}.items():
            kept = stored(cell, how in ("outer", "left" if side else "right") and key not in shared)
            is_doubled = key in both and key not in shared
            # A column that the other side may lack keeps its name if that does.
            is_sure = is_doubled and key not in tables[1 - side].columns.optional
            for name in [*([f"{key}{suffix or ''}"] if is_doubled else []), *([] if is_sure else [key])]:
                fields[name] = kept.join(fields.get(name, kept))
    control = deciding(call, [*keys[0].values(), *keys[1].values()]).union(*(each.source.control for each in tables))
    return made(call, FRAME, Table(Entries(fields)).under(control))


@method("Series", "pandas")
def _series(call: LibraryCall) -> Value:
    only(call, 1, "data name")
    data, name = call.at(0, "data").value, (call.optional(None, "name") or NONE_VALUE).constant
    if name is None or call.m.opened(data).unknown:
        raise NotModelled
    if not (entries := _records(call, data)):
        return made(call, SERIES, Table(Entries({name.value: cells_of(call, data)})))
    levels = Entries({"index": keys_of(entries, data).element})
    return made(call, SERIES, Table(Entries({name.value: values_of(entries, data).element}), levels))
