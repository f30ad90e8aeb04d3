"""Introspection, and the helpers that make classes."""

import builtins
from collections.abc import Hashable
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Closure, Decorated, Library, Partial, Super
from contractcheck.dataflow.domain.heap import Box, Definition, Entries
from contractcheck.dataflow.domain.provenance import NOWHERE, Opaque, Untracked, derived
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, is_settled, unknown
from contractcheck.dataflow.facts import Gap, Mistake, Misuse
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, indifferent, model, module_model
from contractcheck.dataflow.python.attributes import attribute_if_any, read_attribute
from contractcheck.dataflow.python.catalogue import classes_named
from contractcheck.dataflow.python.classes import new_class
from contractcheck.dataflow.python.comparisons import class_of, test_instance, truth, unanimous
from contractcheck.dataflow.python.escapes import call_unmodelled, change_unseen, escape
from contractcheck.dataflow.python.failures import doubt, foresee
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.names import peek
from contractcheck.dataflow.python.subscripts import declared_records, read_item, stand_in
from contractcheck.dataflow.python.syntax import CHANGING_METHODS
from contractcheck.shapes.shape import BOOL, NUMBER, Const


@model("isinstance")
def _isinstance(call: LibraryCall) -> Value:
    subject, classes = call.value(0), classes_named(call.m, call.value(1))
    if classes is None:
        return Value((BOOL,), derived([subject.provenance]))
    return test_instance(call.m, subject, classes, call.at(0).site, call.site)


@model("issubclass")
def _issubclass(call: LibraryCall) -> Value:
    subject, classes = call.value(0), classes_named(call.m, call.value(1))
    known = [shape.value for shape in subject.shapes if isinstance(shape, Const) and isinstance(shape.value, type)]
    if classes is None or len(known) < len(subject.shapes):
        return call.gives(BOOL)
    return truth(unanimous(issubclass(cls, classes) for cls in known), call.provenance)


@model("type")
def _type(call: LibraryCall) -> Value:
    call.takes_anything()
    subject = call.m.opened(call.at(0).value, objects=True)
    classes = [class_of(shape) for shape in subject.shapes]
    if len(call.arguments) > 1 or not all(
        cls in (dict, list, tuple, str, int, float, bool, type(None)) or cls is not shape.python_type
        for cls, shape in zip(classes, subject.shapes, strict=True)
    ):
        return harmless(call)
    classes += [int] if NUMBER in subject.shapes else []
    return Value(tuple(map(Const, dict.fromkeys(classes))), derived([subject.provenance]))


@model("hasattr")
def _hasattr(call: LibraryCall) -> Value:
    if library_class(call.m, call.at(0).value):  # What the answer guards must not be judged without it.
        raise NotModelled
    subject, name = call.value(0), call.value(1).constant
    outcomes = [
        hasattr(shape.python_type, name.value)
        if name and isinstance(name.value, str) and shape.python_type in (dict, list, str)
        else None
        for shape in subject.shapes
    ]
    return truth(unanimous(outcomes), derived([subject.provenance]))


@model("getattr")
def _getattr(call: LibraryCall) -> Value:
    owner, name, default = call.at(0), call.value(1).constant, call.given(2)
    if name is None or not isinstance(name.value, str):
        raise NotModelled
    if default is None:
        return read_attribute(call.m, owner.value, name.value, owner.site, call.at(1).site)
    if library_class(call.m, owner.value):
        raise NotModelled
    found = attribute_if_any(call.m, call.m.opened(owner.value, objects=True), name.value, owner.site, call.at(1).site)
    if not found.shapes and any(name.value in entries.fields for entries in declared_records(call.m, owner.value)):
        fact = Misuse(
            call.site, call.m.freeze(owner.value, owner.site), Mistake.WRONG_KIND, "passed to `getattr`", name.value
        )
        return stand_in(call.m, default.value, foresee(call.m, fact, NOWHERE, tests_kind=True).taints, owner.value)
    return found.join(default.value).under(owner.value.provenance.origins)


@model("callable")
def _callable(call: LibraryCall) -> Value:
    shapes = call.value(0).shapes
    return truth(False if all(shape.python_type not in (None, type) for shape in shapes) else None, call.provenance)


@model("super")
def _super(call: LibraryCall) -> Value:
    m, method = call.m, call.m.frames[-1].function
    own = (peek(m, method.parameters[0].name) if method and method.parameters else None) or NONE_VALUE
    instance = own.shapes[0]
    members = instance.definition.members if isinstance(instance, Box) and instance.definition else ()
    for at, holder in enumerate(members if len(own.shapes) == 1 else ()):
        held = [shape for value in m.content(holder).values() for shape in value.shapes]
        if isinstance(instance, Box) and any(isinstance(shape, Closure) and shape.function is method for shape in held):
            return Value((Super(instance, members[at + 1 :]),))
    return call_unmodelled(m, "this use of `super` is not modelled", call.arguments, own)


@model("property", "staticmethod", "classmethod", "functools.cached_property")
def _method_decorator(call: LibraryCall) -> Value:
    return Value((Decorated(call.at(0).value, "property" if "property" in call.name else call.name),))


@model("dataclasses.dataclass")
def _dataclass(call: LibraryCall) -> Value:
    if call.given(None, "kw_only") or call.given(None, "init"):
        raise NotModelled
    if not call.positional:
        return Value((Library(call.name),))
    for box in call.at(0).value.shapes:
        if isinstance(box, Box) and box.definition:
            box.definition = replace(box.definition, kind="dataclass")
    return call.at(0).value


@model("dataclasses.field")
def _field(call: LibraryCall) -> Value:
    if factory := call.given(None, "default_factory"):
        return Value((Partial(Value((Library("dataclasses.default_factory"),)), (factory,)),))
    default = call.given(None, "default")
    return default.value if default else harmless(call)


@model("dataclasses.asdict", "dataclasses.astuple", "dataclasses.replace")
def _read_object(call: LibraryCall) -> Value:
    call.takes_anything()
    return harmless(call)


@model("collections.namedtuple")
def _namedtuple(call: LibraryCall) -> Value:
    spelled = call.value(1).constant
    if spelled and isinstance(spelled.value, str):
        fields: list[Hashable] = list(spelled.value.replace(",", " ").split())
    else:
        fields = [each.constant.value if each.constant else None for each in call.items(1).exact or [Value(())]]
    if not all(isinstance(field, str) for field in fields):
        raise NotModelled
    return new_class(call.m, call.site, Definition("namedtuple", "namedtuple", tuple(map(str, fields)), ()), Entries())


@model("eval", "exec", "dir", "globals", "locals", "vars", "__import__", "importlib.import_module")
def _dynamic(call: LibraryCall) -> Value:
    m, reason = call.m, f"`{call.short_name}` is not modelled"
    if call.name == "vars" and call.arguments:
        raise NotModelled
    if call.name == "dir":
        m.world.hidden_names = m.world.hidden_names if call.arguments else "the program looks at which names exist"
        return harmless(call)
    if call.name in ("exec", "globals", "locals", "vars"):
        m.world.hidden_names = f"`{call.name}` may define it"
        for variable in list(m.world.module.variables.values()):
            if m.state.has_stored(variable) and (held := m.state.get(variable)):
                m.store(variable, held.join(unknown(reason)))
    escape(m, [argument.value for argument in call.arguments], reason)
    m.record(Gap(call.site, f"`{call.short_name}` can reach tools in ways that are not analysed"))
    return unknown(reason, call.provenance)


@model(
    *(name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, BaseException))
)
def _exception(call: LibraryCall) -> Value:
    return indifferent(call)


@module_model("unknown")
def _method_of_unknown(call: LibraryCall) -> Value:
    """Nothing is known of the result; but the methods of JSON's own types keep the path and change no argument."""
    m, owner, name = call.m, call.at(0), call.short_name
    shape = owner.value.unknown
    assert shape is not None
    if name == "get" and len(call.positional) in (2, 3):
        found = read_item(m, owner.value, call.at(1).value, owner.site, call.at(1).site)
        default = call.optional(2)
        # The default's containers stay reachable, so that a later change to them is seen.
        return (
            found.join(default.with_provenance(default.provenance.without(default.provenance.taints)))
            if default
            else found
        )
    doubt(m, owner.value, owner.site, f"asked for the method `.{name}()`")
    arguments = [argument.value for argument in call.arguments[1:]]
    is_builtin = any(hasattr(cls, name) for cls in (str, dict, list, set))
    names_tool = any(each.constant and m.registry.get(str(each.constant.value)) for each in arguments[:1])
    if not is_builtin and not is_settled(shape) and (names_tool or owner.value.provenance.has(Untracked)):
        m.record(Gap(call.site, f"`.{name}()` may call a tool: {shape.reason}"))
    if is_builtin and name not in ("format", "format_map"):
        call.takes_anything()
    if name in CHANGING_METHODS or name == "sort" or not is_builtin:
        provenance = call.provenance
        origins, reason = owner.value.provenance.origins, f"`.{name}()` of an unknown value is not modelled"
        if is_builtin or name in CHANGING_METHODS:
            change_unseen(m, owner.value)
        is_of_library = not is_builtin and Opaque(shape.reason) in origins and Untracked not in map(type, origins)
        results = escape(m, arguments, shape.reason if is_of_library else reason, only_reads=is_of_library)
        return Value((shape,), provenance.join(m.provenance_of(*results)))
    return Value((shape,), call.provenance)
