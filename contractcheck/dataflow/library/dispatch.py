"""How a call of a library function finds its model, and what happens without one."""

from collections.abc import Sequence

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import ITERATOR
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import Value, unknown, untracked
from contractcheck.dataflow.engine.machine import Machine, calls
from contractcheck.dataflow.engine.runs import catch_up
from contractcheck.dataflow.facts import Gap
from contractcheck.dataflow.library.model import (
    MODELS,
    MODULE_MODELS,
    LibraryCall,
    LibraryModel,
    NotModelled,
    is_active,
)
from contractcheck.dataflow.python.catalogue import may_call_tools, may_change_arguments
from contractcheck.dataflow.python.escapes import call_unmodelled, escape
from contractcheck.dataflow.python.failures import leave_open
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.names import unknown_tool
from contractcheck.dataflow.python.payloads import after_library_call, pick_apart
from contractcheck.dataflow.python.providers import load_models_for
from contractcheck.dataflow.python.special import by_special_method
from contractcheck.dataflow.python.subscripts import read_item
from contractcheck.dataflow.python.suspended import deferred, exhaust, is_kept
from contractcheck.dataflow.python.tool_names import note_stranger, resembles_a_tool, setting
from contractcheck.program.source import Site

_LEAVE_GENERATORS_ALONE = ("generator.", "anext", "contextlib.", "functools.partial", "isinstance", "list.append")


@calls(Library)
def _call(m: Machine, function: Library, arguments: Sequence[Passed], site: Site) -> Value:
    name = function.name
    if m.world.has_classes and arguments and (own := by_special_method(m, function, arguments, site)):
        return own
    if name in ("map", "filter") and is_kept(m, site):
        return deferred(m, name, name, site, arguments, lambda m, given: _call_model(m, name, given, site), True)
    return (_call_beside_work if m.notes.places else _call_model)(m, name, arguments, site)


def _call_beside_work(m: Machine, name: str, arguments: Sequence[Passed], site: Site) -> Value:
    """A function that is given a generator reads it: to its end, unless it gives an iterator or one element."""
    if name == "time.sleep":
        catch_up(m)
    generators = [
        each.value for each in arguments if any(isinstance(s, Work) and s.is_generator for s in each.value.shapes)
    ]
    if not generators or name.startswith(_LEAVE_GENERATORS_ALONE):
        return _call_model(m, name, arguments, site)
    opened = [
        each.with_value(m.opened(each.value, objects=True)) if each.value in generators else each for each in arguments
    ]
    result = _call_model(m, name, opened, site)
    if name != "next" and not any(shape.python_type is ITERATOR for shape in result.shapes):
        exhaust(m, *generators)
    return result


def _call_model(m: Machine, name: str, arguments: Sequence[Passed], site: Site) -> Value:
    if found := _model_of(name):
        try:
            result = found(call := LibraryCall(m, name, arguments, site))
        except NotModelled:
            pass
        else:
            for argument in [each for each in arguments if id(each) not in call.seen]:
                leave_open(m, argument, f"passed to `{call.short_name}`", "what that reads of it is not modelled")
                if is_active(argument.value):
                    escape(m, [argument.value], f"what `{call.short_name}` does with it is not modelled")
            return after_library_call(m, name, arguments, result) if arguments else result
    for argument in arguments if m.world.has_renderings else ():
        pick_apart(m, argument.value)
    if may_call_tools(name):
        member, holder = name.rpartition(".")[2], setting("tool_modules", name.strip(".").partition(".")[0])
        if resembles_a_tool(m, member):
            return unknown_tool(m, member, site, holder)
        note_stranger(m, member, site, holder)
        m.record(Gap(site, f"`{name}` is in a module that is not analysed, so it may call tools"))
        reason = f"`{name}` is not analysed"
        return untracked(reason, call_unmodelled(m, reason, arguments).provenance)
    given = [shape.name for each in arguments for shape in each.value.shapes if isinstance(shape, Library)]
    only_reads = not any(map(may_change_arguments, [name, *(each for each in given if "." in each)]))
    return call_unmodelled(m, f"`{name}` is not modelled", arguments, only_reads=only_reads)


def _model_of(name: str) -> LibraryModel | None:
    if found := MODELS.get(name):
        return found
    load_models_for(name)
    owner, _, member = name.rpartition(".")
    return MODELS.get(name) or MODULE_MODELS.get(owner) or _SPECIAL.get(member)


def _attribute(call: LibraryCall) -> Value:
    """A method of a library's object that has a model, or a part of its state."""
    owner, name = call.at(0), call.text(1)
    if (method := f"{call.name.rpartition('.')[0]}.{name}") in MODELS:
        return Value((Partial(Value((Library(method),)), (owner,)),))
    if not (found := call.held(name)).shapes:
        raise NotModelled
    return found


def _on_items(call: LibraryCall) -> Value:
    """An object whose state has `items` is iterated, counted and indexed as those are."""
    if not (items := call.held("items")).shapes:
        raise NotModelled
    if call.short_name == "__getitem__":
        return read_item(call.m, items, call.at(1).value, call.at(0).site, call.site)
    return items if call.short_name == "__iter__" else call.delegate("len", items)


def _operation(call: LibraryCall) -> Value:
    """No operator changes the object."""
    if not any(library_class(call.m, each.value) for each in call.arguments):
        raise NotModelled
    call.takes_anything()
    return unknown(f"this use of a `{call.name.rpartition('.')[0]}` is not modelled", call.provenance)


_SPECIAL: dict[str, LibraryModel] = {
    "__getattr__": _attribute,
    **dict.fromkeys(("__iter__", "__len__", "__getitem__"), _on_items),
    **dict.fromkeys(("__operate__", "__unary__", "__getslice__", "__entries__"), _operation),
}
