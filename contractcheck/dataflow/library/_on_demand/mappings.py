"""Views of dicts: `ChainMap` and `MappingProxyType`."""

from dataclasses import replace

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Entries
from contractcheck.dataflow.domain.values import NONE_VALUE, Value
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.stores import store_item

_CHAIN = "collections.ChainMap"
_ON_MERGED = {"__getitem__": "operator.getitem", "__len__": "len", "__iter__": "dict.keys"}


@model("types.MappingProxyType")
def _proxy(call: LibraryCall) -> Value:
    return call.at(0).value


@model(_CHAIN)
def _chain(call: LibraryCall) -> Value:
    if call.has_spread:
        raise NotModelled
    maps = [call.at(index).value for index in range(len(call.positional))] or [call.new(dict, Entries())]
    return call.new_object(_CHAIN, maps=call.new_list(maps))


def _maps(call: LibraryCall, owner: Value) -> tuple[Value, ...]:
    maps = iterate(call.m, call.held("maps", owner), call.site).exact
    if not maps:
        raise NotModelled
    return maps


def _merged(call: LibraryCall, owner: Passed) -> Passed:
    """What the chain holds just now."""
    merged, provenance = Entries(), call.m.provenance_of()
    for each in reversed(_maps(call, owner.value)):
        entries = as_entries(call.m, each, owner.site, "passed to `ChainMap`")
        if any((own := call.m.entries(shape)) and own.factory for shape in each.shapes):
            raise NotModelled
        if entries.declared:
            provenance, merged = each.provenance, replace(merged, declared=None)
        merged = merged.updated(entries)
    return Passed(call.new(dict, merged).with_provenance(provenance), owner.site)


@model("get keys values items __entries__", *_ON_MERGED, of=_CHAIN)
def _read(call: LibraryCall) -> Value:
    merged, name = _merged(call, call.at(0)), call.short_name
    if name == "__entries__":
        return merged.value
    return call.delegate(_ON_MERGED.get(name, f"dict.{name}"), merged, *call.arguments[1:])


@model("__operate__", of=_CHAIN)
def _contains(call: LibraryCall) -> Value:
    key, symbol = call.at(0), call.text(2)
    if not symbol.endswith("in"):
        raise NotModelled
    return compare(call.m, symbol, key.value, _merged(call, call.at(1)).value, (key.site, call.at(1).site), call.site)


@model("__setitem__", of=_CHAIN)
def _store(call: LibraryCall) -> Value:
    store_item(call.m, _maps(call, call.at(0).value)[0], call.at(1).value, call.at(2).value, call.site)
    return NONE_VALUE
