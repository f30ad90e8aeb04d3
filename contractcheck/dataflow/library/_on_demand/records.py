"""Dataclasses and named tuples."""

from collections.abc import Hashable

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Entries, Field, Items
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
from contractcheck.dataflow.python.members import definition_of, library_method, set_members, set_own
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.shapes.shape import BOOL, Shape

NAMED_TUPLE = native("typing.NamedTuple", "typing_extensions.NamedTuple", stand_in=tuple, is_open=False)
FIELD = native("dataclasses.Field")
_ORDERINGS = ("__lt__", "__le__", "__gt__", "__ge__")


@model("dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define")
def _dataclass(call: LibraryCall) -> Value:
    if not call.positional:
        return Value((Partial(Value((Library(call.name),)), tuple(call.arguments)),))
    cls, options = own_class(call), keywords_of(call)
    if cls.node is None or ("attr" in call.name and any(name.startswith("_") for name in cls.node.own_names)):
        raise NotModelled
    declare_fields(call, cls, bool(options.get("kw_only")))
    cls.options.update(is_dataclass="dataclass" in call.name, frozen=options.get("frozen", call.short_name == "frozen"))
    generated = {"__eq__": library_method("dataclasses.compare")} if options.get("eq", True) else {}
    generated |= dict.fromkeys(_ORDERINGS if options.get("order") else (), library_method("dataclasses.compare"))
    if options.get("init", True):
        generated["__init__"] = library_method("dataclasses.init", call.at(0))
    set_members(call.m, cls, {name: method for name, method in generated.items() if name not in cls.node.own_names})
    return call.at(0).value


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


@model("dataclasses.asdict", "dataclasses.astuple", "dataclasses.replace", "dataclasses.fields", "attrs.asdict")
def _read_dataclass(call: LibraryCall) -> Value:
    m, subject = call.m, call.at(0)
    value = m.opened(subject.value, objects=True)
    if "attr" not in call.name and all(_is_dataclass(shape) is False for shape in value.shapes):
        return fail(m, value, subject.site, f"passed to `{call.short_name}`", remedy="that takes a dataclass")
    if not any(map(definition_of, value.shapes)):
        call.takes_anything()
        return harmless(call)
    if call.short_name == "fields":
        return call.new_tuple(
            made(call, FIELD, {"name": constant(f.name)}) for f in own_class(call).fields if f.is_kept
        )

    def dump(owner: Value, depth: int) -> Value:
        fields = {name: dumped(call, held, dump, depth) for name, held in kept_fields(call, owner).items()}
        return call.new(dict, Entries(fields)) if call.short_name == "asdict" else call.new_tuple(fields.values())

    if call.short_name != "replace" and len(call.arguments) > 1:
        raise NotModelled
    return each_object(
        call,
        value,
        lambda each: _replaced(call, each, kept_fields(call, each)) if call.short_name == "replace" else dump(each, 0),
    )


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
        fields: list[Hashable] = list(spelled.value.replace(",", " ").split())
    else:
        fields = [
            each.constant.value if each.constant else None for each in call.items(1, "field_names").exact or [Value(())]
        ]
    defaults = call.items(2, "defaults").exact if call.optional(None, "defaults") else ()
    if (
        name is None
        or defaults is None
        or not all(isinstance(field, str) for field in fields)
        or len(defaults) > len(fields)
    ):
        raise NotModelled
    if (cls := new_class(call.m, call.site, str(name.value), [NAMED_TUPLE], {})) is None:
        raise NotModelled
    padded = [*[None] * (len(fields) - len(defaults)), *defaults]
    cls.fields = tuple(Field(str(field), default=default) for field, default in zip(fields, padded, strict=True))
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
    items = call.items(1)
    given = (
        [Passed(items.element, call.site, stars=1)]
        if items.exact is None
        else [Passed(each, call.site) for each in items.exact]
    )
    return instantiate(call.m, own_class(call), given, call.site)


@member(NAMED_TUPLE, "_fields", "classproperty")
def _fields(call: LibraryCall) -> Value:
    return call.new_tuple(constant(field.name) for field in own_class(call).fields)
