"""`csv`: rows are checked against the columns that a writer is given, or that a known text names."""

import csv
from collections.abc import Hashable
from contextlib import suppress

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Entries, Items
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant, unknown
from contractcheck.dataflow.library._on_demand.buffers import STREAM
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.text import Encoded, encoded
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.failures import fail, leave_open
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.loops import mapped
from contractcheck.dataflow.python.subscripts import read_softly
from contractcheck.english.words import names
from contractcheck.shapes.shape import STR, Const, Shape


@model("csv.writer")
def _writer(call: LibraryCall) -> Value:
    return call.new_object(call.name, file=call.at(0).value)


@model("csv.DictWriter")
def _dict_writer(call: LibraryCall) -> Value:
    if call.has_spread:
        raise NotModelled
    extras = constant(call.text(3, "extrasaction", default="raise").lower())
    return call.new_object(
        call.name, file=call.at(0, "f").value, fieldnames=call.at(1, "fieldnames").value, extras=extras
    )


def _write(call: LibraryCall, shape: Shape, *parts: Value) -> Value:
    return call.method(Passed(call.held("file"), call.site), "write", Value((shape,), call.m.provenance_of(*parts)))


@model("writeheader", of="csv.DictWriter")
def _write_header(call: LibraryCall) -> Value:
    header = call.new(tuple, iterate(call.m, call.held("fieldnames"), call.site))
    return _write(call, encoded(call, str, "csv", header))


@model("writerow writerows", of="csv.writer")
@model("writerow writerows", of="csv.DictWriter")
def _write_rows(call: LibraryCall) -> Value:
    given = call.at(1)

    def write(row: Value) -> Value:
        if call.name.startswith("csv.writer"):
            return _write(call, STR, iterate(call.m, row, given.site, "written as a row").element)
        return _write(call, STR, *_cells(call, Passed(call.m.opened(row), given.site)))

    if call.short_name == "writerow":
        return write(given.value)
    mapped(call.m, call.items(1), call.site, write)
    return NONE_VALUE


def _cells(call: LibraryCall, row: Passed) -> list[Value]:
    m, header = call.m, iterate(call.m, call.held("fieldnames"), call.site)
    records = [entries for shape in row.value.shapes if (entries := m.entries(shape))]
    columns = [shape.value for shape in header.element.shapes if isinstance(shape, Const)]
    if header.exact and all(each.constant for each in header.exact):
        columns = [each.constant.value for each in header.exact if each.constant]
    elif len(columns) < len(header.element.shapes) or not columns:
        records = []
    if not records or row.value.unknown:
        as_entries(m, row.value, row.site, "written as a row")
        leave_open(m, row, "written as a row", "which columns it has, or should have, is not known")
        return [row.value]
    if call.held("extras").constant == Const("raise"):
        extras = [[key for key in each.fields if key not in columns and key not in each.optional] for each in records]
        if all(extras):
            action = f"written by a `DictWriter` whose `fieldnames` lack {names(extras[0])}"
            remedy = 'name every field in `fieldnames`, or pass `extrasaction="ignore"`'
            return [fail(m, row.value, row.site, action, exception="ValueError", remedy=remedy)]
        if maybe := [key for each in records for key in each.fields if key not in columns]:
            leave_open(m, row, "written as a row", f"it may have {names(maybe)}, which `fieldnames` lack")
    if header.exact is None:
        return [row.value]
    return [read_softly(m, row.value, constant(key), constant(""), row.site, call.site, "get") for key in columns]


@model("csv.reader", "csv.DictReader")
def _reader(call: LibraryCall) -> Value:
    m, source = call.m, call.at(0, "f")
    text = call.held("unread", source.value) if library_class(m, source.value) == STREAM else NOTHING
    lines = call.items_of(source)
    if lines.element.shapes and not any(shape.python_type in (str, None) for shape in m.opened(lines.element).shapes):
        fail(m, m.opened(lines.element), source.site, "read as a line of text", exception="Error")
    cell = Value((STR,), m.provenance_of(lines.element))
    if call.given(None, "quoting"):
        cell = unknown("`quoting` may turn a cell into a number", cell.provenance)
    if call.short_name == "reader":
        return call.new_object(call.name, items=call.new(list, Items(None, call.new(list, Items(None, cell)))))
    if call.optional(1, "fieldnames"):
        header = _constants(call.items(1, "fieldnames"))
    else:
        header = _header(call, text if text.shapes or not lines.exact else lines.exact[0])
    if header is None or call.given(2, "restkey"):
        row = unknown("nothing says which columns the text has", cell.provenance)
    else:
        row = call.new(dict, Entries(dict.fromkeys(header, cell)), many=True)
    fieldnames = call.new(list, Items(None, cell))
    return call.new_object(call.name, items=call.new(list, Items(None, row)), fieldnames=fieldnames)


def _constants(items: Items) -> list[Hashable] | None:
    known = [each.constant.value for each in items.exact or () if each.constant]
    return known if known and len(known) == len(items.exact or ()) else None


def _header(call: LibraryCall, text: Value) -> list[Hashable] | None:
    shape = text.shapes[0] if len(text.shapes) == 1 else None
    if isinstance(shape, Encoded) and shape.dialect == "csv":
        return _constants(iterate(call.m, shape.content(call.m), call.site))
    if isinstance(shape, Const) and all(each.keyword == "delimiter" for each in call.arguments[1:]):
        with suppress(csv.Error, TypeError, ValueError, StopIteration, NotModelled):
            return list(next(csv.reader(shape.value.splitlines(), delimiter=call.text(None, "delimiter", ",")))) or None
    return None
