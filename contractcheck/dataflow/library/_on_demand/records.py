"""Dataclasses and named tuples."""

from collections.abc import Hashable

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Definition, Entries, Field, Items
from contractcheck.dataflow.domain.provenance import derived
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant
from contractcheck.dataflow.library._on_demand.fields import (
    declare_fields,
    dumped,
    each_object,
    field_values,
    kept_fields,
)
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model
from contractcheck.dataflow.library.natives import keywords_of, made, member, native, own_class
from contractcheck.dataflow.python.classes import instantiate, new_class
from contractcheck.dataflow.python.comparisons import truth
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.kinds import unanimous
from contractcheck.dataflow.python.members import definition_of, find_member, library_method, set_members, set_own
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import BOOL, Shape

NAMED_TUPLE = native("typing.NamedTuple", "typing_extensions.NamedTuple", stand_in=tuple, is_open=False)
FIELD = native("dataclasses.Field")
_ORDERINGS = ("__lt__", "__le__", "__gt__", "__ge__")


@model("dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define")
def _dataclass(call: LibraryCall) -> Value:
    if not call.positional:
        return Value((Partial(Value((Library(call.name),)), tuple(call.arguments)),))
    cls, options = own_class(call), keywords_of(call)
    if cls.node is None or ("attr" in call.name and not _is_plain_attrs(call, cls, cls.node)):
        raise NotModelled
    declare_fields(call, cls, bool(options.get("kw_only")))
    cls.options.update(is_dataclass="dataclass" in call.name, frozen=options.get("frozen", call.short_name == "frozen"))
    generated = {"__eq__": library_method("dataclasses.compare")} if options.get("eq", True) else {}
    generated |= dict.fromkeys(_ORDERINGS if options.get("order") else (), library_method("dataclasses.compare"))
    if options.get("init", True):
        generated["__init__"] = library_method("dataclasses.init", call.at(0))
    if "dataclass" in call.name:
        generated["__dataclass_fields__"] = call.new(dict, Entries(_described(call, cls)))
    set_members(call.m, cls, {name: method for name, method in generated.items() if name not in cls.node.own_names})
    return call.at(0).value


def _is_plain_attrs(call: LibraryCall, cls: Definition, node: n.Class) -> bool:
    """attrs renames private fields, calls hooks of its own, and also takes fields that have no annotation."""
    others = [find_member(call.m, [cls], name) for name in node.own_names - dict(node.annotated).keys()]
    has_bare_fields = any(isinstance(shape, Partial) for each in others if each for shape in each.shapes)
    return not has_bare_fields and not any(name.startswith("_") for name in node.own_names)


def _described(call: LibraryCall, cls: Definition) -> dict[Hashable, Value]:
    return {field.name: made(call, FIELD, {"name": constant(field.name)}) for field in cls.fields if field.is_kept}


@model("dataclasses.init")
def _init(call: LibraryCall) -> Value:
    call.takes_anything()
    m, cls, instance = call.m, own_class(call), call.at(1).value
    values = field_values(call, cls, call.arguments[2:])
    for field in cls.fields:
        if field.is_kept and field.name in values:
            set_own(m, instance, field.name, values[field.name], is_new=True)
    if defines(m, instance, "__post_init__"):
        dispatch(m, instance, ["__post_init__"], call.site, [values[f.name] for f in cls.fields if not f.is_kept])
    return NONE_VALUE


@model("dataclasses.compare")
def _compare(call: LibraryCall) -> Value:
    call.takes_anything()
    return call.gives(BOOL)


def _is_dataclass(shape: Shape) -> bool | None:
    if definition := definition_of(shape):
        return bool(definition.option("is_dataclass"))
    return None if shape.python_type in (None, object, type) else False


@model("dataclasses.is_dataclass")
def _test_dataclass(call: LibraryCall) -> Value:
    value = call.m.opened(call.at(0).value, objects=True)
    return truth(unanimous(map(_is_dataclass, value.shapes)), derived([value.provenance]))


@model("asdict astuple replace fields", of="dataclasses")
@model("attrs.asdict", "attrs.evolve", "attr.asdict", "attr.evolve")
def _read_dataclass(call: LibraryCall) -> Value:
    m, subject = call.m, call.at(0)
    value = m.opened(subject.value, objects=True)
    if "attr" not in call.name and all(_is_dataclass(shape) is False for shape in value.shapes):
        return fail(m, value, subject.site, f"passed to `{call.short_name}`", remedy="that takes a dataclass")
    if not any(map(definition_of, value.shapes)):
        call.takes_anything()
        return harmless(call)
    if call.short_name == "fields":
        return call.new_tuple(_described(call, own_class(call)).values())
    if call.short_name in ("replace", "evolve"):
        return each_object(call, value, lambda each: _replaced(call, each, kept_fields(call, each)))
    if len(call.arguments) > 1:
        raise NotModelled

    def dump(owner: Value, depth: int) -> Value:
        fields = {name: dumped(call, held, dump, depth) for name, held in kept_fields(call, owner).items()}
        return call.new(dict, Entries(fields)) if call.short_name == "asdict" else call.new_tuple(fields.values())

    return each_object(call, value, lambda each: dump(each, 0))


def _replaced(call: LibraryCall, owner: Value, fields: dict[Hashable, Value]) -> Value:
    call.takes_anything()
    cls = definition_of(owner.shapes[0])
    assert cls is not None
    changes = [each for each in call.arguments if not each.is_positional]
    if not all(each.certain and each.keyword for each in changes):
        raise NotModelled
    taken = {field.name for field in cls.fields if field.is_taken} - {each.keyword for each in changes}
    kept = [Passed(held, call.site, str(name)) for name, held in fields.items() if name in taken]
    return instantiate(call.m, cls, [*kept, *changes], call.site)


@member(NAMED_TUPLE, "__init_subclass__", "staticmethod")
def _extend_named_tuple(call: LibraryCall) -> Value:
    if not own_class(call).fields:
        declare_fields(call, own_class(call))
    return NONE_VALUE


@model("collections.namedtuple")
def _namedtuple(call: LibraryCall) -> Value:
    name, spelled = call.value(0, "typename").constant, call.value(1, "field_names").constant
    if spelled and isinstance(spelled.value, str):
        fields = spelled.value.replace(",", " ").split()
    else:
        fields = call.texts(call.items(1, "field_names"))
    defaults = call.items(None, "defaults").exact if call.optional(None, "defaults") else ()
    if name is None or defaults is None or len(defaults) > len(fields) or call.given(None, "rename"):
        raise NotModelled
    if (cls := new_class(call.m, call.site, str(name.value), [NAMED_TUPLE], {})) is None:
        raise NotModelled
    padded = [*[None] * (len(fields) - len(defaults)), *defaults]
    cls.fields = tuple(Field(field, default=default) for field, default in zip(fields, padded, strict=True))
    return cls.value


@member(NAMED_TUPLE, "__new__", "staticmethod")
def _new_named_tuple(call: LibraryCall) -> Value:
    cls = own_class(call)
    if cls is NAMED_TUPLE:
        raise NotModelled
    return call.m.allocate((call.site, cls), tuple, Items.of(field_values(call, cls, call.arguments[1:]).values()), cls)


def _named_items(call: LibraryCall, owner: Value) -> dict[Hashable, Value]:
    cls, items = definition_of(owner.shapes[0]), call.items_of(Passed(owner, call.site))
    if cls is None or items.exact is None:
        raise NotModelled
    return {field.name: held for field, held in zip(cls.fields, items.exact, strict=True)}


@member(NAMED_TUPLE, "_asdict")
def _asdict(call: LibraryCall) -> Value:
    return each_object(call, call.at(0).value, lambda each: call.new(dict, Entries(_named_items(call, each))))


@member(NAMED_TUPLE, "_replace")
def _replace(call: LibraryCall) -> Value:
    return each_object(call, call.at(0).value, lambda each: _replaced(call, each, _named_items(call, each)))


@member(NAMED_TUPLE, "_make", "classmethod")
def _make(call: LibraryCall) -> Value:
    return instantiate(call.m, own_class(call), call.spread(call.items(1)), call.site)


@member(NAMED_TUPLE, "_fields", "classproperty")
def _fields(call: LibraryCall) -> Value:
    return call.new_tuple(constant(field.name) for field in own_class(call).fields)
