"""What is done to every cell of a series or a flat array, and what reduces one to a value."""

from dataclasses import replace

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.values import Value, is_settled, unknown
from contractcheck.dataflow.library._on_demand.frames.table import (
    ARRAY,
    FRAME,
    NAN,
    ROW,
    SERIES,
    Table,
    cells_of,
    deciding,
    flag,
    made,
    method,
    only,
    present,
    result,
    scalar,
    stored,
    table_of,
    unfollowed,
)
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, is_active, module_model
from contractcheck.dataflow.python.catalogue import FROM_NUMPY
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.operators import BINARY, binary
from contractcheck.shapes.shape import BOOL, INT, NUMBER, STR, Const, Scalar, Shape

STATISTICS = "mean median std var prod quantile sem"
REDUCTIONS = f"{STATISTICS} sum min max first last count size nunique any all"
TIMESTAMP = "pandas.Timestamp"

_KINDS: dict[str, Shape] = {
    "str": STR,
    "string": STR,
    "bool": BOOL,
    "int": INT,
    "int64": INT,
    "float": NUMBER,
    "float64": NUMBER,
}
# What each of these methods makes of a cell.
_CELLS: dict[str, list[tuple[Shape, str]]] = {
    SERIES: [(BOOL, "isna isnull notna notnull duplicated between"), (NUMBER, "rank")],
    f"{SERIES}.str": [
        (STR, "lower upper title strip lstrip rstrip capitalize casefold replace slice zfill"),
        (BOOL, "contains startswith endswith match fullmatch isdigit"),
        (INT, "len count"),
    ],
    f"{SERIES}.dt": [(STR, "strftime day_name month_name")],
}
_DATE_PARTS = "year month day hour minute quarter weekday dayofweek dayofyear days".split()

module_model(FRAME, SERIES, ROW, ARRAY, f"{SERIES}.str", f"{SERIES}.dt")(unfollowed)


def _any_of_kind(cell: Value) -> Value:
    return cell.narrowed(
        dict.fromkeys(Scalar(s.python_type) if isinstance(s, Const) and s.value is not None else s for s in cell.shapes)
    )


def numeric(call: LibraryCall, cell: Value, name: str) -> Value:
    """A number that is computed from cells, or the failure if they are no numbers."""
    site, action, cell = call.arguments[0].site, f"used as a number by `{name}`", call.m.opened(cell)
    if cell.shapes and all(shape.python_type in (str, dict, list) for shape in cell.shapes):
        return fail(call.m, cell, site, action, call.site)
    doubt(call.m, cell, site, action)
    is_number = all(shape.python_type in (int, float, bool, str, type(None)) for shape in cell.shapes)
    provenance = call.m.provenance_of(cell)
    if cell.unknown and is_settled(cell.unknown):
        return cell
    return (
        Value((NUMBER,), provenance) if is_number else unknown(f"`{name}` of such values is not modelled", provenance)
    )


def reduced(call: LibraryCall, cell: Value, name: str) -> Value:
    provenance = call.m.provenance_of(cell)
    if name not in REDUCTIONS.split():
        raise NotModelled
    if name in ("count", "size", "nunique", "any", "all"):
        return Value((BOOL if name in ("any", "all") else INT,), provenance)
    if name in ("min", "max", "first", "last"):
        return present(cell).with_provenance(provenance)
    kinds = {shape.python_type for shape in present(cell).shapes}
    if name == "sum" and kinds & {str, list}:  # It joins them.
        return Value((STR,), provenance) if kinds == {str} else unknown("a sum of lists is not modelled", provenance)
    return numeric(call, cell, name)


@method(REDUCTIONS.replace(" size", "").replace(" first last", ""), SERIES, ARRAY)
def _reduce(call: LibraryCall) -> Value:
    only(call, 2 if call.short_name == "quantile" else 1, "skipna ddof dropna")
    if any(isinstance(shape, Box) for each in call.arguments[1:] for shape in each.value.shapes):
        raise NotModelled
    found = reduced(call, table_of(call).cell, call.short_name)
    return found if call.short_name == "nunique" else scalar(found)


@method("idxmax idxmin argmax argmin", SERIES, ARRAY)
def _extreme(call: LibraryCall) -> Value:
    only(call, 1, "skipna")
    table = table_of(call)
    if all(shape.python_type is dict for shape in table.cell.shapes):
        return numeric(call, table.cell, call.short_name)
    found = table.label if call.short_name.startswith("idx") else Value((INT,))
    return scalar(found.under(call.m.provenance_of(table.cell).influences))


@method("head tail copy sample sort_values sort_index nlargest nsmallest drop_duplicates dropna ffill bfill", SERIES)
@method("copy", ARRAY)
def _some(call: LibraryCall) -> Value:
    only(call, 2, "n ascending inplace keep deep frac random_state")
    table = table_of(call).map(present) if call.short_name == "dropna" else table_of(call)
    return result(
        call, table.under(deciding(call, [table.cell])) if "sort" in call.name or "est" in call.name else table
    )


@method("round abs cumsum cumprod diff pct_change clip argsort", SERIES, ARRAY)
def _computed(call: LibraryCall) -> Value:
    only(call, 3, "decimals lower upper periods")
    table = table_of(call)
    if call.short_name == "argsort":
        return result(call, table.holding(Value((INT,), call.m.provenance_of(table.cell))))
    if any(shape.python_type is str for shape in table.cell.shapes):
        raise NotModelled
    return result(call, table.holding(numeric(call, table.cell, call.short_name)))


@method("fillna", SERIES)
def _fill(call: LibraryCall) -> Value:
    only(call, 2, "value inplace")
    table, given = table_of(call), cells_of(call, call.at(1, "value").value)
    return result(call, table.map(lambda cell: filled(cell, given)))


def filled(cell: Value, given: Value) -> Value:
    return present(cell).join(given) if any(shape is NAN for shape in cell.shapes) or cell.unknown else cell


@method("astype", SERIES, ARRAY)
def _convert(call: LibraryCall) -> Value:
    table, (kind, *others) = table_of(call), call.at(1, "dtype").value.shapes
    name = kind.name.removeprefix("numpy.") if isinstance(kind, Library) else call.text(1, "dtype")
    if others or name not in _KINDS:
        raise NotModelled
    return result(call, table.holding(Value((_KINDS[name],), call.m.provenance_of(table.cell))))


@method("to_numeric to_datetime", "pandas")
def _parse(call: LibraryCall) -> Value:
    if library_class(call.m, call.at(0, "arg").value) != SERIES:
        raise NotModelled
    table = table_of(call, call.at(0, "arg").value)
    provenance = call.m.provenance_of(table.cell)
    cell = (
        Value((NUMBER,), provenance)
        if call.short_name == "to_numeric"
        else call.new_object(TIMESTAMP).with_provenance(provenance)
    )
    return made(call, SERIES, table.holding(cell))


@method("isna isnull notna notnull", "pandas")
def _is_missing(call: LibraryCall) -> Value:
    if any(isinstance(shape, Box) for shape in call.at(0).value.shapes):
        return call.method(call.at(0), call.short_name) if library_class(call.m, call.at(0).value) else unfollowed(call)
    return call.gives(BOOL)


def _declare(owner: str, shape: Shape, members: str) -> None:
    @method(members, owner)
    def apply(call: LibraryCall) -> Value:
        table = table_of(call)
        if owner.endswith(".str") and all(each.python_type in (int, float, bool) for each in table.cell.shapes):
            return fail(call.m, table.cell, call.at(0).site, "used as text, through `.str`", exception="AttributeError")
        provenance = call.m.provenance_of(table.cell, *(each.value for each in call.arguments[1:]))
        return made(call, SERIES, table.holding(Value((shape,), provenance)))


for _owner, _groups in _CELLS.items():
    for _group in _groups:
        _declare(_owner, *_group)


@method("__getattr__", f"{SERIES}.dt")
def _date_part(call: LibraryCall) -> Value:
    table = table_of(call)
    provenance = call.m.provenance_of(table.cell)
    cell = (
        Value((INT,), provenance)
        if call.text(1) in _DATE_PARTS
        else call.new_object(TIMESTAMP).with_provenance(provenance)
    )
    return made(call, SERIES, table.holding(cell))


@method("isin", SERIES)
def _is_in(call: LibraryCall) -> Value:
    table, choices = table_of(call), call.at(1, "values")
    among = call.new(list, Items.any_number_of(call.items_of(choices).element))
    found = compare(call.m, "in", table.cell, among, (call.at(0).site, choices.site), call.site)
    return made(call, SERIES, table.holding(found))


@method("apply map", SERIES)
def _apply(call: LibraryCall) -> Value:
    only(call, 2)
    table, function = table_of(call), call.at(1).value
    if all(map(call.m.entries, function.shapes)) and not any(shape.python_type is object for shape in function.shapes):
        return made(call, SERIES, table.holding(stored(call.delegate("dict.get", function, table.cell))))
    if library_class(call.m, function) or not (
        is_active(function) or all(isinstance(s, Library) for s in function.shapes)
    ):
        raise NotModelled
    return applied(call, table, call.map(function, Items(None, table.cell)).element)


def applied(call: LibraryCall, table: Table, cell: Value) -> Value:
    """A function that gives a series makes a frame."""
    if (
        not cell.shapes
        or (cell.unknown and not is_settled(cell.unknown))
        or any(getattr(s, "library", None) for s in cell.shapes)
    ):
        return unknown("what the function makes of each is not known", call.m.provenance_of(cell, table.cell))
    return made(call, SERIES, table.holding(stored(cell)))


@method("__operate__", SERIES, ARRAY)
def _operate(call: LibraryCall) -> Value:
    m, symbol, operands = call.m, call.text(2), (call.at(0), call.at(1))
    classes = [library_class(m, each.value) for each in operands]
    if symbol.endswith("in") or symbol == "@" or FRAME in classes or any(each.value.unknown for each in operands):
        raise NotModelled
    tables = [table_of(call, each.value) for each, cls in zip(operands, classes, strict=True) if cls in (SERIES, ARRAY)]
    left, right = (cells_of(call, each.value) for each in operands)
    sites, provenance = (operands[0].site, operands[1].site), m.provenance_of(left, right)
    if any(shape.python_type is object for shape in (*left.shapes, *right.shapes)):  # Moments compare even with text.
        cell = (
            call.new_object(TIMESTAMP).with_provenance(provenance)
            if symbol in ("+", "-")
            else Value((BOOL,), provenance)
        )
        cell = unknown("it is not modelled", provenance) if symbol in BINARY and symbol not in "+-" else cell
    else:
        cell = _any_of_kind((binary if symbol in BINARY else compare)(m, symbol, left, right, sites, call.site))
    table = tables[0].holding(cell)
    if tables[-1].columns.fields.keys() != table.columns.fields.keys():
        table = table.having({None: cell})
    return made(call, SERIES if SERIES in classes else ARRAY, table)


@method("__unary__", SERIES, ARRAY)
def _unary(call: LibraryCall) -> Value:
    return result(call, table_of(call).map(lambda cell: _any_of_kind(cell).with_provenance(call.m.provenance_of(cell))))


@method("tolist to_list __iter__ unique to_numpy", SERIES)
@method("tolist __iter__", ARRAY)
def _listed(call: LibraryCall) -> Value:
    only(call, 1)
    table = table_of(call)
    if call.short_name in ("unique", "to_numpy"):
        return made(call, ARRAY, replace(table, levels=Entries()))
    is_numpy = call.name == f"{ARRAY}.__iter__"
    return call.new(list, Items.any_number_of(scalar(table.cell) if is_numpy else table.cell))


@method("to_dict items", SERIES)
def _pairs(call: LibraryCall) -> Value:
    only(call, 1)
    table = table_of(call)
    if call.short_name == "items":
        return call.new_iterator(Items(None, call.new_tuple([table.label, table.cell])))
    return call.new(dict, Entries(rest_key=table.label, rest=table.cell))


@method("get", SERIES)
def _get(call: LibraryCall) -> Value:
    return call.delegate("dict.get", call.delegate(f"{SERIES}.to_dict", call.at(0)), *call.arguments[1:]).under(
        frozenset({FROM_NUMPY})
    )


@method("value_counts", SERIES)
def _counts(call: LibraryCall) -> Value:
    only(call, 1, "normalize sort ascending dropna")
    table, is_share = table_of(call), flag(call, "normalize")
    count = Value((NUMBER if is_share else INT,), call.m.provenance_of(table.cell))
    columns = Entries({"proportion" if is_share else "count": count})
    return made(call, SERIES, Table(columns, replace(table.columns, declared=None)).under(table.source.control))


def _array(call: LibraryCall, given: Passed) -> Value:
    if library_class(call.m, given.value) in (SERIES, ARRAY):
        return made(call, ARRAY, replace(table_of(call, given.value), levels=Entries()))
    if not all(shape.python_type in (list, tuple, range) for shape in call.m.opened(given.value).shapes):
        raise NotModelled
    cell = call.items_of(given).element
    kinds = {float if shape.python_type in (int, bool) else shape.python_type for shape in cell.shapes}
    if kinds not in ({float}, {str}, {dict}):  # Lists make further dimensions, and mixed kinds are converted.
        raise NotModelled
    return made(call, ARRAY, Table(Entries({None: cell})))


@method("array asarray", "numpy")
def _new_array(call: LibraryCall) -> Value:
    only(call, 1, "dtype")
    array, kind = _array(call, call.at(0)), call.given(None, "dtype")
    return call.delegate(f"{ARRAY}.astype", array, kind) if kind else array


@method("mean median std var prod sum min max any all argmax argmin argsort cumsum diff", "numpy")
def _as_method(call: LibraryCall) -> Value:
    only(call, 1, "ddof")
    is_series = library_class(call.m, call.at(0).value) == SERIES and call.short_name in ("argsort", "cumsum")
    owner = call.at(0) if is_series else Passed(_array(call, call.at(0)), call.at(0).site)
    return call.method(owner, call.short_name)


@method("average percentile quantile nanmean nansum nanmedian ptp dot", "numpy")
def _statistic(call: LibraryCall) -> Value:
    only(call, 1 if call.short_name.startswith(("nan", "average", "ptp")) else 2, "weights")
    parts = [table_of(call, _array(call, call.at(0))).cell]
    for given in call.arguments[1:]:
        is_rank = call.short_name in ("percentile", "quantile")
        if is_rank and any(shape.python_type not in (int, float) for shape in given.value.shapes):
            raise NotModelled
        parts.append(given.value if is_rank else table_of(call, _array(call, given)).cell)
    return scalar(numeric(call, parts[0], call.short_name).under(call.m.provenance_of(*parts[1:]).influences))


@method("round abs sqrt log exp floor ceil", "numpy")
@method("round item", "numpy.generic")
def _of_each(call: LibraryCall) -> Value:
    only(call, 2 if call.short_name == "round" else 1, "decimals")
    given = call.at(0)
    if not any(isinstance(shape, Box) for shape in given.value.shapes):
        return given.value if call.short_name == "item" else scalar(numeric(call, given.value, call.short_name))
    return call.method(given if library_class(call.m, given.value) else Passed(_array(call, given), given.site), "abs")
