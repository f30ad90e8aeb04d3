"""Introspection, and the decorators of methods."""

from dataclasses import replace

from contractcheck.dataflow.domain.callables import Closure, Decorated, Library, Namespace, Passed, Super
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import NOWHERE, Opaque, Output, Untracked, derived
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import (
    NONE_VALUE,
    RAISED,
    Value,
    constant,
    is_settled,
    join_all,
    recover,
    unknown,
    untracked,
)
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Gap, Mistake, Misuse
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model, module_model
from contractcheck.dataflow.python.attributes import attribute_if_any, read_attribute, store_attribute
from contractcheck.dataflow.python.catalogue import may_call_tools
from contractcheck.dataflow.python.comparisons import test_instance, truth
from contractcheck.dataflow.python.escapes import call_unmodelled, change_unseen, escape
from contractcheck.dataflow.python.failures import doubt, fail, foresee
from contractcheck.dataflow.python.foreign import library_class
from contractcheck.dataflow.python.iteration import taken_from
from contractcheck.dataflow.python.kinds import AnyClass, ForeignClass, class_of, classes_named, unanimous
from contractcheck.dataflow.python.members import attributes_of, definition_of, has_attribute, instead_of_attribute
from contractcheck.dataflow.python.names import peek
from contractcheck.dataflow.python.special import defines
from contractcheck.dataflow.python.stores import store_item
from contractcheck.dataflow.python.subscripts import declared_records, read_item, stand_in
from contractcheck.dataflow.python.syntax import CHANGING_METHODS
from contractcheck.dataflow.python.tool_names import as_module, names_a_tool
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import BOOL, NUMBER, Const, Shape


@model("isinstance")
def _isinstance(call: LibraryCall) -> Value:
    subject = call.at(0).value
    if not any(isinstance(shape, Work) for shape in subject.shapes):
        subject = call.m.opened(subject, objects=True)
    return test_instance(call.m, subject, classes_named(call.m, call.at(1).value), call.at(0).site, call.site)


@model("issubclass")
def _issubclass(call: LibraryCall) -> Value:
    subject, classes = call.at(0).value, classes_named(call.m, call.at(1).value)
    known = [cls for shape in subject.shapes for cls in classes_named(call.m, subject.narrowed([shape]))]
    if {AnyClass, ForeignClass} & {*known, *classes}:
        return call.gives(BOOL)
    return truth(unanimous(issubclass(cls, classes) for cls in known), call.provenance)


@model("type")
def _type(call: LibraryCall) -> Value:
    call.takes_anything()
    subject = call.m.opened(call.at(0).value, objects=True)
    own = [cls.value for shape in subject.shapes if (cls := definition_of(shape)) and shape.python_type is not type]
    others = [shape for shape in subject.shapes if not definition_of(shape) or shape.python_type is type]
    classes = [class_of(shape) for shape in others]
    if len(call.arguments) > 1 or not all(
        cls in (dict, list, tuple, str, int, float, bool, type(None)) or cls is not shape.python_type
        for cls, shape in zip(classes, others, strict=True)
    ):
        return Value((RAISED,), call.provenance) if RAISED in subject.shapes else harmless(call)
    classes += [int] if NUMBER in subject.shapes else []
    return Value((*map(Const, dict.fromkeys(classes)), *join_all(own).shapes), derived([subject.provenance]))


def _has_attribute(call: LibraryCall, shape: Shape, name: str) -> bool | None:
    if definition_of(shape):
        return has_attribute(call.m, shape, name)
    return hasattr(shape.python_type, name) if shape.python_type in (dict, list, str) else None


def _missed(call: LibraryCall, owner: Passed, name: str, default: Value) -> Value | None:
    """The default, marked, if it stands for what a result has as a key, or for what a copy of one lacks."""
    m = call.m
    as_key = any(name in entries.fields for entries in declared_records(m, owner.value))
    if not (as_key and call.name == "getattr") and not all(_mirrors_a_record(m, shape) for shape in owner.value.shapes):
        return None
    remedy = instead_of_attribute(m, owner.value, name)
    fact = Misuse(
        call.site,
        m.freeze(owner.value, owner.site),
        Mistake.WRONG_KIND,
        f"passed to `{call.name}`" if as_key else f"asked for `.{name}`",
        name,
        remedy,
    )
    return stand_in(m, default, foresee(m, fact, NOWHERE, tests_kind=as_key).taints, owner.value)


def _mirrors_a_record(m: Machine, shape: Shape) -> bool:
    """Whether all that the object holds is a result's fields, each under its own name."""
    own = attributes_of(m, shape)
    return bool(own and own.fields) and all(
        any(o.path[-1:] == (key,) for o in held.provenance.of_kind(Output))
        for key, held in (own.fields.items() if own else ())
    )


@model("hasattr")
def _hasattr(call: LibraryCall) -> Value:
    if library_class(call.m, call.at(0).value):  # What the answer guards must not be judged without it.
        raise NotModelled
    subject, name = call.m.opened(call.at(0).value, objects=True), call.value(1).constant
    outcome = unanimous(_has_attribute(call, shape, str(name.value)) if name else None for shape in subject.shapes)
    missed = _missed(call, call.at(0), str(name.value), constant(False)) if name and outcome is False else None
    return missed or truth(outcome, derived([subject.provenance]))


def _names_given(call: LibraryCall) -> list[str]:
    shapes = call.value(1).shapes
    if not all(isinstance(shape, Const) and isinstance(shape.value, str) for shape in shapes):
        raise NotModelled
    return [shape.value for shape in shapes if isinstance(shape, Const)]


@model("getattr")
def _getattr(call: LibraryCall) -> Value:
    modules = [shape.name for shape in call.at(0).value.shapes if isinstance(shape, Library)]
    is_named = all(isinstance(shape, Const) for shape in call.value(1).shapes)
    if not is_named and any(may_call_tools(each) or each in ("builtins", "__main__") for each in modules):
        call.takes_anything()
        return untracked("which name `getattr` asks the module for is not known", call.provenance)
    m, owner, default, names = call.m, call.at(0), call.given(2), _names_given(call)
    if default is None and len(names) == 1:
        return read_attribute(m, owner.value, names[0], owner.site, call.at(1).site)
    if defines(m, owner.value, "__getattr__"):  # It would raise where the default is meant.
        raise NotModelled
    if library_class(m, owner.value):
        raise NotModelled
    subject = m.opened(owner.value, objects=True)
    found = join_all(attribute_if_any(m, subject, name, owner.site, call.at(1).site) for name in names)
    if default is None:
        return (
            found.under(call.value(1).provenance.influences)
            if found.shapes
            else read_attribute(m, subject, names[0], owner.site, call.at(1).site)
        )
    if not found.shapes and (missed := _missed(call, owner, names[0], default.value)):
        return missed
    if all(has_attribute(m, shape, name) for shape in subject.shapes for name in names):
        recover(default.value.provenance.taints, found.provenance.outputs)
        return found
    return found.join(default.value).under(owner.value.provenance.origins)


@model("setattr")
def _setattr(call: LibraryCall) -> Value:
    m, owner, key, value = call.m, call.at(0), call.value(1), call.at(2).value
    if key.constant or defines(m, owner.value, "__setattr__"):
        if key.constant is None:
            raise NotModelled
        store_attribute(m, owner.value, str(key.constant.value), value, owner.site, call.at(1).site)
    else:
        store_item(m, _vars(call), key, value, owner.site)
    return NONE_VALUE


def _vars(call: LibraryCall) -> Value:
    owner = call.at(0).value
    boxes = [shape.attributes for shape in owner.shapes if isinstance(shape, Box) and shape.attributes]
    if len(boxes) < len(owner.shapes):
        raise NotModelled
    return taken_from(owner, Value(tuple(boxes)))


@model("callable")
def _callable(call: LibraryCall) -> Value:
    value = call.m.opened(call.at(0).value, objects=True)
    is_data = all(shape.python_type not in (None, object, type) for shape in value.shapes)
    return truth(False if is_data else None, call.provenance)


@model("super")
def _super(call: LibraryCall) -> Value:
    m, method = call.m, call.m.frames[-1].function
    own = (peek(m, method.parameters[0].name) if method and method.parameters else None) or NONE_VALUE
    classes = {definition_of(shape) for shape in own.shapes}
    cls = classes.pop() if len(classes) == 1 else None
    for at, each in enumerate(cls.ancestry if cls else ()):
        if cls and each.node and any(isinstance(part, n.Define) and part.value is method for part in each.node.body):
            call.takes_anything()
            return Value((Super(own, cls.ancestry[at + 1 :]),))
    return call_unmodelled(m, "this use of `super` is not modelled", call.arguments, own)


@model("property", "staticmethod", "classmethod", "functools.cached_property")
def _method_decorator(call: LibraryCall) -> Value:
    return Value((Decorated(call.at(0, "fget").value, call.short_name, call.optional(1, "fset")),))  # type: ignore[arg-type]


@model("property.setter")
def _setter(call: LibraryCall) -> Value:
    return Value(
        tuple(replace(each, setter=call.at(1).value) for each in call.at(0).value.shapes if isinstance(each, Decorated))
    )


@model("abc.abstractmethod", "typing.final", "typing.override", "typing.runtime_checkable", "typing.overload")
def _marker(call: LibraryCall) -> Value:
    return call.at(0).value


@model("eval", "exec", "dir", "globals", "locals", "vars", "__import__", "importlib.import_module")
@model("runpy.run_path", "runpy.run_module")
def _dynamic(call: LibraryCall) -> Value:
    m, reason = call.m, f"`{call.short_name}` is not modelled"
    named = call.value(0).constant if call.name == "importlib.import_module" and len(call.arguments) == 1 else None
    if named and isinstance(module := as_module(m, str(named.value)), Namespace):
        return Value((module,))
    if call.name == "vars" and call.arguments:
        if all(shape.python_type in (dict, list) and not definition_of(shape) for shape in call.at(0).value.shapes):
            return fail(
                m, call.at(0).value, call.at(0).site, "passed to `vars`", remedy="it is no object: use it as it is"
            )
        return _vars(call)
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


@model("timeit.timeit", "timeit.repeat", "timeit.Timer", "cProfile.run", "profile.run", "pdb.run", "pdb.runeval")
def _runs_text(call: LibraryCall) -> Value:
    if any(
        shape.python_type in (str, None)
        for each in call.arguments[:1]
        for shape in each.value.shapes
        if not isinstance(shape, Closure)
    ):
        return _dynamic(call)
    raise NotModelled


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
    if (
        not is_builtin
        and not is_settled(shape)
        and (owner.value.provenance.has(Untracked) or names_a_tool(m, arguments))
    ):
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
        return Value((shape.part,), provenance.join(m.provenance_of(*results)))
    return Value((shape.part,), call.provenance)
