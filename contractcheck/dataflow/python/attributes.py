"""Reading and storing attributes."""

from contractcheck.dataflow.domain.callables import (
    ClientPart,
    Closure,
    Decorated,
    Library,
    Namespace,
    OwnModule,
    Partial,
    Passed,
    Receiver,
    Super,
    ToolFunction,
)
from contractcheck.dataflow.domain.heap import ITERATOR, Box
from contractcheck.dataflow.domain.outputs import EitherWay
from contractcheck.dataflow.domain.provenance import NOWHERE, TOO_MANY, Output, Undefined, Untracked
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.suspension import Work
from contractcheck.dataflow.domain.values import (
    NONE_VALUE,
    RAISED,
    Pending,
    Value,
    constant,
    is_settled,
    join_all,
    unknown,
    untracked,
)
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import FieldRead, Gap, Mistake, Misuse
from contractcheck.dataflow.python.catalogue import (
    FROM_NUMPY,
    belongs_to_namesake,
    member_of,
    method_of,
    property_of,
    real_object,
)
from contractcheck.dataflow.python.escapes import call_unmodelled, change_unseen, escape
from contractcheck.dataflow.python.failures import doubt, fail, foresee, note_null
from contractcheck.dataflow.python.foreign import foreign_member, special
from contractcheck.dataflow.python.instances import defined_attribute, inherited, store_defined
from contractcheck.dataflow.python.iteration import part_of_unknown, taken_from
from contractcheck.dataflow.python.members import client_behind, definition_of, has_attribute, instead_of_attribute
from contractcheck.dataflow.python.modules import member_of_module, own_module
from contractcheck.dataflow.python.names import unbound, unknown_tool
from contractcheck.dataflow.python.receivers import client_kept, member_of_receiver
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.dataflow.python.subscripts import declared_records, missing_field
from contractcheck.dataflow.python.tool_names import (
    as_dispatcher,
    as_member,
    as_method,
    is_builtin_method,
    is_client,
    may_hold_tools,
)
from contractcheck.english.plumbing import manages_a_client
from contractcheck.program.source import Site
from contractcheck.shapes.paths import rows_inside
from contractcheck.shapes.shape import Shape, Unknown

_DRIVING = frozenset({"close", "send", "throw", "aclose", "asend", "athrow"})
_HOLD_GLOBALS = ("builtins", "__main__")
_NAMESPACES = frozenset({"__globals__", "__builtins__", "f_globals", "f_locals", "f_builtins"})
_OF_NUMPY = frozenset("all any astype clip item max mean min round sum tolist".split())
# Attributes that newer Pythons have, and the one that runs the checker may lack.
_NEWER = {(int, "is_integer"), (bool, "is_integer"), (float, "from_number")}


def read_attribute(m: Machine, owner: Value, name: str, owner_site: Site, site: Site, is_called: bool = False) -> Value:
    if name in _DRIVING and any(isinstance(shape, Pending | Work) for shape in owner.shapes):
        if all(shape.python_type is ITERATOR for shape in owner.shapes) and "throw" not in name:
            return Value((Partial(Value((Library(f"generator.{name}"),)), (Passed(owner, owner_site),)),))
        return call_unmodelled(m, "driving a coroutine by hand is not modelled", (), owner)
    owner = m.opened(owner, objects=True)
    found = attribute_if_any(m, owner, name, owner_site, site, is_called)
    if found.shapes:
        if is_called or not owner.unknown:
            note_null(m, owner, owner_site, f"asked for `.{name}`")
        else:
            doubt(m, owner, owner_site, f"asked for `.{name}`")
        if not is_called and hasattr(dict, name) and _is_key_of_dict(m, owner, name):
            # It is the dict's method of that name, so nothing raises until it is taken for the field.
            misuse = Misuse(site, m.freeze(owner, owner_site), Mistake.WRONG_KIND, f"asked for `.{name}`", name)
            return found.with_provenance(foresee(m, misuse, NOWHERE))
        return found
    action = f"asked for the method `.{name}()`" if is_called else f"asked for `.{name}`"
    records = declared_records(m, owner)
    mistake = Mistake.WRONG_KIND
    if records and not is_called and all(entries.is_closed and name not in entries.fields for entries in records):
        return missing_field(m, owner, name, owner_site, site, "attribute")
    if records and hasattr(list, name) and rows_inside(m.freeze(owner, site).shapes):
        mistake = Mistake.ENVELOPE_AS_ROWS
    elif any(shape.python_type is list for shape in owner.shapes) and (hasattr(dict, name) or not is_called):
        mistake = Mistake.LIST_AS_RECORD
    remedy = instead_of_attribute(m, owner, name)
    return fail(
        m, owner, owner_site, action, site, mistake=mistake, exception="AttributeError", key=name, remedy=remedy
    )


def _is_key_of_dict(m: Machine, owner: Value, name: str) -> bool:
    is_dict = all(shape.python_type is dict for shape in owner.shapes)
    return is_dict and any(name in entries.fields for entries in declared_records(m, owner))


def attribute_if_any(
    m: Machine, owner: Value, name: str, owner_site: Site, site: Site, is_called: bool = False
) -> Value:
    """What the attribute is on those of the owner's shapes that have it."""
    options = [_attribute(m, shape, owner, name, owner_site, site, is_called) for shape in owner.shapes]
    return join_all(option for option in options if option is not None)


def _attribute(
    m: Machine, shape: Shape, whole: Value, name: str, owner_site: Site, site: Site, is_called: bool
) -> Value | None:
    owner = whole if len(whole.shapes) == 1 else whole.narrowed([shape])
    if name in _NAMESPACES or (isinstance(shape, Library) and (shape.name, name) == ("sys", "modules")):
        return untracked(f"`.{name}` may hold the tools")
    if isinstance(shape, ClientPart):
        return _member(m, shape.group, name, site, is_called)
    if isinstance(shape, Receiver) and (found := member_of_receiver(m, shape, owner, name, site)):
        return found
    if m.host.clients and (client := client_behind(m, shape, name)):
        # What makes a client makes one of the subclass here, and a subclass may use its base's private parts.
        is_unseen = name.startswith("_") or (manages_a_client(name) and "close" not in name)
        return (
            untracked(f"`{client.path}.{name}` is no tool") if is_unseen else _member(m, client, name, site, is_called)
        )
    if isinstance(shape, Unknown):
        if m.host.clients and is_client(m, name):
            return Value((Namespace(name, "client"),))
        if (not is_settled(shape) or may_hold_tools(m, owner, name)) and (dispatcher := as_dispatcher(m, name)):
            m.recorder.take_as_predefined(each.name for each in owner.provenance.of_kind(Undefined))
            return Value((dispatcher,))
        if not is_called and not owner.provenance.has(Output) and (tool := as_method(m, owner, name, owner_site)):
            return Value((tool,))
        if m.registry.get(name) and not is_settled(shape) and not _is_plain_method(owner, name, is_called):
            m.record(Gap(site, f"`.{name}` may be the tool of that name"))
        if not is_called:
            return part_of_unknown(shape, owner, name)
        return Value((Partial(Value((Library(f"unknown.{name}"),)), (Passed(owner, owner_site),)),))
    if name == "__name__" and isinstance(shape, Closure | ToolFunction):
        return constant(shape.function.name if isinstance(shape, Closure) else shape.tool.python_name)
    if isinstance(shape, OwnModule):
        return member_of_module(m, shape, name)
    if isinstance(shape, Closure) and (held := m.state.get(_stored_on(shape, name))):
        return held
    if isinstance(shape, Super):
        return inherited(m, shape, name, site)
    if isinstance(shape, Decorated) and name == "setter":
        return Value((Partial(Value((Library("property.setter"),)), (Passed(owner, owner_site),)),))
    if isinstance(shape, Namespace | ToolFunction | Library):
        return _member(m, shape, name, site, is_called)
    if isinstance(shape, Box) and shape.library:
        return foreign_member(m, shape, whole, name, (owner_site, site), is_called)
    if m.world.has_classes and (definition := definition_of(shape)):
        member = defined_attribute(m, definition, owner, name, site)
        if member or shape.python_type in (object, type):
            return member
    has_attributes = (
        isinstance(shape, Box) and shape.declared and (shape.is_object or type(shape.declared) is EitherWay)
    )
    if has_attributes and (entries := m.entries(shape)) and (shape.python_type is object or not hasattr(dict, name)):
        if name in entries.fields:
            m.notes.uses_results = True
            m.recorder.vary(site, name)
            m.record(FieldRead(site, m.freeze(owner, owner_site), name, "attribute", True))
            return taken_from(owner, entries.fields[name])
        is_absent = entries.is_closed if shape.python_type is dict else has_attribute(m, shape, name) is False
        is_absent &= not name.startswith("_")
        return None if is_absent else unknown(f"what `.{name}` gives is not declared", m.provenance_of(owner))
    cls = shape.python_type
    if cls is Exception:
        return Value((RAISED,), owner.provenance)
    if cls is None:
        return unknown(f"`.{name}` is not modelled", m.provenance_of(owner))
    if not hasattr(cls, name):
        if (
            cls in (int, float, bool)
            and name in _OF_NUMPY
            and not {FROM_NUMPY, TOO_MANY}.isdisjoint(owner.provenance.influences)
        ):
            return Value((Partial(Value((Library(f"numpy.generic.{name}"),)), (Passed(owner, owner_site),)),))
        is_integer_too = cls is float and hasattr(int, name)
        return (
            unknown(f"`.{name}` is not modelled", owner.provenance) if is_integer_too or (cls, name) in _NEWER else None
        )
    if cls is type or not callable(getattr(cls, name)):
        return property_of(owner, cls, name)
    function, is_bound = method_of(cls, name)
    # All the dicts that the owner may be are read together, since a key is undeclared only if none has it.
    receiver = whole.narrowed(each for each in whole.shapes if each.python_type is cls)
    return Value((Partial(function, (Passed(receiver, owner_site),)),)) if is_bound else function


def _stored_on(closure: Closure, name: str) -> Variable:
    """An attribute of a function is kept beside the variables that the function sees."""
    key = f"{closure.function.name}.{name}"
    return closure.scope.variables.setdefault(key, Variable(key))


def _is_plain_method(owner: Value, name: str, is_called: bool) -> bool:
    """A tool may share its name with a field of a result, or with a method of text or of a container."""
    return not owner.provenance.has(Untracked) and (is_builtin_method(name) or not is_called)


def _member(
    m: Machine, shape: Namespace | ToolFunction | Library, name: str, site: Site, is_called: bool
) -> Value | None:
    if found := as_member(m, shape, name):
        return Value((found,))
    if isinstance(shape, Library) and not is_called and (below := own_module(m, f"{shape.name}.{name}", site.source)):
        return Value((below,))
    if isinstance(shape, ToolFunction):
        return untracked(f"`{shape.tool.python_name}.{name}` is the host's to define")
    if isinstance(shape, Namespace):
        return _other_member(m, shape, name, site, is_called)
    if shape.name in _HOLD_GLOBALS and m.registry.get(name) and not hasattr(real_object(shape.name), name):
        m.record(Gap(site, f"`{shape.name}.{name}` may be the tool `{name}`"))
    return None if belongs_to_namesake(shape.name, name) else member_of(shape.name, name)


def _other_member(m: Machine, holder: Namespace, name: str, site: Site, is_called: bool) -> Value:
    """A member that is no tool."""
    if holder.kind == "prefix":
        return unbound(m, f"{holder.path}.{name}", site, is_called=True)
    if holder.kind == "client" and is_called and manages_a_client(name):
        return Value((Namespace(holder.path, "client"),))
    is_data = holder.depth and (holder.kind == "client" or holder.path.rpartition(".")[2].isupper())
    if is_called and not (is_data and is_builtin_method(name)):
        return unknown_tool(m, name, site)
    if holder.kind == "module" and not (is_called or name.startswith("__") or name.isupper()):
        return Value((holder.below(name),))
    reason = f"`{holder.path}.{name}` is no tool"
    return unknown(reason) if is_called else unknown(reason).narrowed([ClientPart(reason, holder.below(name))])


def store_attribute(m: Machine, owner: Value, name: str, value: Value, owner_site: Site, site: Site) -> None:
    if special(m, "__setattr__", Passed(owner, owner_site), site, Passed(constant(name), site), Passed(value, site)):
        return
    if defines(m, owner, "__setattr__"):
        dispatch(
            m,
            owner,
            ["__setattr__"],
            site,
            [constant(name), value],
            lambda rest: store_plainly(m, rest, name, value, owner_site, site),
        )
    elif (
        owner.shapes
        and all((cls := definition_of(s)) and s.python_type is object and cls.option("frozen") for s in owner.shapes)
        and name[0] != "_"
    ):
        remedy = "it is frozen: make a changed copy"
        fail(m, owner, owner_site, f"given the attribute `.{name}`", site, exception="AttributeError", remedy=remedy)
    else:
        store_plainly(m, owner, name, value, owner_site, site)


def store_plainly(m: Machine, owner: Value, name: str, value: Value, owner_site: Site, site: Site) -> Value:
    """As `object.__setattr__` does."""
    change_unseen(m, owner)
    owner, value = m.opened(owner, objects=True), value.under(m.state.control)
    accepted, surely = False, len(owner.shapes) == 1
    for shape in owner.shapes:
        if (definition := definition_of(shape)) and shape.python_type is not tuple:
            if not store_defined(m, definition, owner.narrowed([shape]), name, value, site, surely):
                continue
        elif isinstance(shape, Box) and shape.is_object:
            if entries := m.entries(shape):
                m.update(shape, entries.with_field(name, value), surely)
        elif isinstance(shape, OwnModule):
            m.store(shape.scope.variables.setdefault(name, Variable(name)), value)
        elif isinstance(shape, Closure):
            # One closure may stand for several functions, so a store adds to what is there.
            cell = _stored_on(shape, name)
            m.store(cell, (m.state.get(cell) or value).join(value))
        elif isinstance(shape, Receiver) and client_kept(m, shape.cls, name):
            pass  # Each method that reads it takes it for that client.
        elif shape.python_type in (dict, list, tuple, str, int, float, bool, type(None)):
            continue
        else:
            escape(m, [value], "it was stored in a value that is not modelled")
        accepted = True
    if not accepted:
        action, remedy = (
            f"given the attribute `.{name}`",
            "it has no such slot, or no setter" if definition_of(owner.shapes[0]) else None,
        )
        fail(m, owner, owner_site, action, site, exception="AttributeError", key=name, remedy=remedy)
    return NONE_VALUE
