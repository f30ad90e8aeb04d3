"""Driving iterators and generators by hand."""

from contractcheck.dataflow.domain.heap import Items
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Pending, Value
from contractcheck.dataflow.library.iterables import or_nothing
from contractcheck.dataflow.library.model import LibraryCall, model
from contractcheck.dataflow.python.loops import attempts
from contractcheck.dataflow.python.special import dispatch
from contractcheck.dataflow.python.suspended import awaited


@model("iter.drain")
def _drain(call: LibraryCall) -> Value:
    """All that an object's own `__next__` gives, however often it is called."""
    m, iterator = call.m, call.at(0).value
    element = attempts(
        m, lambda: awaited(m, dispatch(m, iterator, ["__next__", "__anext__"], call.site), call.site), may_all_fail=True
    )
    return call.new_iterator(Items.any_number_of(element))


@model("generator.send", "generator.asend", "anext")
def _send(call: LibraryCall) -> Value:
    m = call.m
    for work in call.at(0).value.shapes if "send" in call.name else ():
        if isinstance(work, Work):
            m.store(work.sent, (m.state.get(work.sent) or NOTHING).join(call.at(1).value))
    default = call.given(1) if call.name == "anext" else None
    element = or_nothing(call.items(0).element.join(default.value if default else NOTHING))
    return element if call.name == "generator.send" else Value((Pending(None, element),))


@model("generator.close", "generator.aclose")
def _close(call: LibraryCall) -> Value:
    call.takes_anything()
    return NONE_VALUE
