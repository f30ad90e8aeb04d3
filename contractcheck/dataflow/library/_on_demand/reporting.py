"""Side prints and progress: `logging`, `tabulate` and `tqdm`."""

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant
from contractcheck.dataflow.library._on_demand.templates import PERCENT_FIELD
from contractcheck.dataflow.library.model import LibraryCall, model
from contractcheck.dataflow.python.answers import emit
from contractcheck.dataflow.python.subscripts import declared_records, read_softly
from contractcheck.shapes.shape import STR

_LEVELS = "debug info warning warn error exception critical fatal log"
_BARS = ("tqdm.tqdm", "tqdm.auto.tqdm", "tqdm.notebook.tqdm")


@model("logging.getLogger", "logging.Logger.getChild")
def _logger(_: LibraryCall) -> Value:
    return Value((Library("logging.Logger"),))


@model(_LEVELS, of="logging")
@model(_LEVELS, of="logging.Logger")
@model("write", of="tqdm.tqdm")
def _log(call: LibraryCall) -> Value:
    """A message that cannot be filled in raises nothing: it is reported, and lost."""
    call.takes_anything()
    parts = call.positional[call.short_name == "log" :]
    shown = [each.value for each in call.arguments]
    if len(parts) == 2 and parts[0].value.constant and declared_records(call.m, record := parts[1].value):
        keys = [
            constant(field["key"])
            for field in PERCENT_FIELD.finditer(str(parts[0].value.constant.value))
            if field["key"]
        ]
        shown += [read_softly(call.m, record, key, NONE_VALUE, parts[1].site, call.site, "get") for key in keys]
    emit(call.m, "log", Value((STR,), call.m.provenance_of(*(call.delegate("str", each) for each in shown))), call.site)
    return NONE_VALUE


@model("tabulate.tabulate")
def _tabulate(call: LibraryCall) -> Value:
    if not any(map(call.m.entries, call.at(0, "tabular_data").value.shapes)):
        call.items(0, "tabular_data")
    call.takes_any_data()
    return call.gives(STR)


@model(*_BARS, "tqdm.trange", "tqdm.auto.trange")
def _bar(call: LibraryCall) -> Value:
    if call.short_name == "trange":
        return call.new_object(_BARS[0], items=call.delegate("range", *call.positional))
    rows = call.optional(0, "iterable")
    return call.new_object(_BARS[0], items=rows) if rows else call.new_object(_BARS[0])


@model("update close refresh set_description set_description_str set_postfix set_postfix_str", of=_BARS[0])
def _advance(call: LibraryCall) -> Value:
    call.takes_anything()
    return NONE_VALUE
