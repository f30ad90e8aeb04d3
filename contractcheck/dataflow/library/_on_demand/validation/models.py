"""pydantic's models, as of its version 2."""

from dataclasses import replace

from contractcheck.dataflow.domain.callables import Decorated, Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Definition, Entries, Field, Items
from contractcheck.dataflow.domain.provenance import Assumed
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant, unknown
from contractcheck.dataflow.library._on_demand.fields import (
    copied_object,
    declare_fields,
    default_of,
    dumped,
    each_object,
    kept_fields,
)
from contractcheck.dataflow.library._on_demand.validation.annotations import INVALID, Validation, value_of_member
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.natives import keywords_of, member, native, own_class, state_of
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.members import (
    attributes_of,
    bound,
    definition_of,
    members_of,
    new_object,
    set_members,
    set_own,
)
from contractcheck.dataflow.python.special import defines, dispatch
from contractcheck.dataflow.python.subscripts import declared_records, missing_field
from contractcheck.english.words import names
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import BOOL, NONE, STR, Const, Shape

_UNMODELLED = """model_computed_fields model_config model_construct model_extra model_fields_set model_json_schema
    model_rebuild model_validate_strings construct from_orm parse_file schema schema_json validate"""
MODEL = native("pydantic.BaseModel", stand_in=type("BaseModel", (), dict.fromkeys(_UNMODELLED.split())), is_open=False)
ADAPTER = native("pydantic.TypeAdapter")

# The settings whose effect is modelled, or that have none on what a model holds.
_SETTINGS = frozenset(
    """arbitrary_types_allowed extra from_attributes frozen json_schema_extra populate_by_name
    str_strip_whitespace title use_enum_values validate_by_name""".split()
)
_VALIDATORS = ("field_validator", "model_validator", "validator")


@model("pydantic.ConfigDict")
def _config(call: LibraryCall) -> Value:
    call.takes_anything()
    return call.m.call(Value((Library("dict"),)), call.arguments, call.site)


@model(*(f"pydantic.{name}" for name in _VALIDATORS))
def _validator(call: LibraryCall) -> Value:
    options, fields = keywords_of(call), [each.value.constant for each in call.positional]
    mode = options.get("mode", "before" if options.get("pre") else "after")
    if None in fields or mode not in ("before", "after") or options.keys() - {"mode", "pre", "check_fields"}:
        raise NotModelled
    purpose = Passed(constant((str(mode), *(str(each.value) for each in fields if each))), call.site)
    return Value((Partial(Value((Library("pydantic.validator.mark"),)), (purpose,)),))


@model("pydantic.validator.mark", "pydantic.computed_field")
def _mark(call: LibraryCall) -> Value:
    """A validator's purpose is its mode and its fields; with no field, it is for the whole model."""
    is_computed = call.short_name == "computed_field"
    purpose = Const(("computed",)) if is_computed else call.value(0).constant
    method = call.at(0 if is_computed else 1).value
    assert purpose is not None
    if isinstance(shape := method.shapes[0], Decorated):
        return Value((replace(shape, purpose=purpose.value),))
    binding = "property" if is_computed else "method" if purpose.value == ("after",) else "classmethod"
    return Value((Decorated(method, binding, purpose=purpose.value),))  # type: ignore[arg-type]


def _marked(call: LibraryCall, cls: Definition, mode: str, field: str | None = None) -> dict[str, Decorated]:
    """The validators of that mode: for the field, or else for the whole model."""

    def applies(purpose: tuple[str, ...]) -> bool:
        fields = purpose[1:]
        return purpose[:1] == (mode,) and (field in fields or "*" in fields if field else not fields)

    shapes = {name: held.shapes[0] for name, held in members_of(call.m, cls).items()}
    return {name: each for name, each in shapes.items() if isinstance(each, Decorated) and applies(each.purpose)}


@member(MODEL, "__init_subclass__", "staticmethod")
def _declare_model(call: LibraryCall) -> Value:
    m, cls, settings = call.m, own_class(call), keywords_of(call)
    own = (m.entries(cls.holder) or Entries()).fields
    for name in own.keys() & {"model_config", "Config"}:
        inner = definition_of(own[name].shapes[0])
        entries = m.entries(inner.holder if inner else own[name].shapes[0]) or Entries(rest=unknown("not known"))
        settings |= {str(key): held.constant and held.constant.value for key, held in entries.fields.items()}
        settings |= {} if entries.is_closed else {"unknown": True}
    # A decorator that is not modelled, such as a serialiser's, leaves an unknown member.
    annotated = dict(cls.node.annotated if cls.node else ())
    if settings.keys() - _SETTINGS or any(held.unknown and name not in annotated for name, held in own.items()):
        raise NotModelled
    cls.options.update(settings, is_model=True)
    declare_fields(call, cls)
    cls.fields = tuple(_as_model_field(field) for field in cls.fields if field.name != "model_config")
    set_members(m, cls, {field.name: None for field in cls.fields})
    return NONE_VALUE


def _as_model_field(field: Field) -> Field:
    """An alias or a default within `Annotated` is not followed."""
    for part in n.walk([field.annotation]):
        if isinstance(part, n.Arg) and part.keyword and ("alias" in part.keyword or "default" in part.keyword):
            raise NotModelled
    return field._replace(is_taken=not field.name.startswith("_"))


def _validator_result(call: LibraryCall, cls: Definition, validator: Decorated, value: Value) -> Value:
    function = getattr(validator.function.shapes[0], "function", None)
    first = [cls.value] if validator.binding == "classmethod" else []
    more = len(function.parameters) - len(first) - 1 if isinstance(function, n.Function) else 0
    info = unknown("what a validator is told of other fields is not modelled", call.provenance)
    return call.apply_apart(validator.function, *first, value, *[info] * more)


def _filled(check: Validation, cls: Definition, source: Value, instance: Value) -> Value:
    """Validate the source, and store the fields on the instance."""
    call, m = check.call, check.call.m
    for validator in _marked(call, cls, "before").values():
        source = _validator_result(call, cls, validator, source)
    if not m.state.alive:
        return instance
    if any(shape.python_type is object for shape in source.shapes) or source.unknown:
        anything = replace(check, label=f"a `{cls.name}`").open(source, "which fields it has is not known")
        entries = Entries(rest_key=anything, rest=anything)
    else:
        entries = as_entries(m, source, call.site, f"validated as a `{cls.name}`")
    by_name = cls.option("populate_by_name") or cls.option("validate_by_name")
    keys = {
        f.name: f.name if not f.alias or (by_name and f.alias not in entries.fields) else f.alias
        for f in cls.fields
        if f.is_taken
    }
    extra = [key for key in entries.fields if key not in keys.values()]
    if cls.option("extra") == "forbid" and (sure := [key for key in extra if key not in entries.optional]):
        action = f"given {names(sure)}, and forbids extra fields"
        fail(m, cls.value, call.site, action, exception=INVALID, remedy="declare them, or leave them out")
    elif cls.option("extra") == "forbid" and extra:
        replace(check, label=f"a `{cls.name}`").open(source, f"it may have `{extra[0]}`, which the class forbids")
    for field in cls.fields:
        inner = replace(check, label=f"`{cls.name}.{field.name}`", keeps_values=bool(cls.option("use_enum_values")))
        value = _field_value(inner, cls, field, keys.get(field.name), entries, source)
        set_own(m, instance, field.name, value, is_new=True)
    for key in extra if cls.option("extra") == "allow" else ():
        set_own(m, instance, str(key), entries.fields[key], is_new=True)
    if defines(m, instance, "model_post_init"):
        dispatch(m, instance, ["model_post_init"], call.site, [NONE_VALUE])
    for validator in _marked(call, cls, "after").values():
        _validator_result(call, cls, validator, instance)
    return instance


def _field_value(
    check: Validation, cls: Definition, field: Field, key: str | None, entries: Entries, source: Value
) -> Value:
    call, m = check.call, check.call.m
    value = entries.fields.get(key, entries.rest) if key else NOTHING
    default = default_of(call, field) if key not in entries.fields or key in entries.optional else NOTHING
    if not value.shapes and default.shapes:
        if not (key and declared_records(m, source)):
            return default
        reason = f"`{cls.name}.{field.name}` keeps its default, since the result has no `{key}`"
        return default.with_provenance(default.provenance.adding(Assumed(reason)))
    if not value.shapes and key is None:
        return unknown(f"`{field.name}` has no default")
    if not value.shapes and declared_records(m, source):
        return missing_field(m, source, key, call.arguments[-1].site, call.site, "subscript", INVALID)
    if not value.shapes:
        return fail(m, cls.value, call.site, f"made without `{key}`", exception=INVALID, remedy=f"pass `{key}` too")
    if key in entries.optional and not default.shapes:
        check.open(value, f"`{key}` may be missing")
    for validator in _marked(call, cls, "before", field.name).values():
        value = _validator_result(call, cls, validator, value)
    value = check.of(field.annotation, value) if value.shapes else value
    for validator in _marked(call, cls, "after", field.name).values():
        value = _validator_result(call, cls, validator, value)
    return value.join(default)


def _built(check: Validation, cls: Definition, source: Value) -> Value:
    if all((own := definition_of(shape)) and cls in own.ancestry for shape in source.shapes):
        return source
    check.call.m.spend(4)
    return _filled(check, cls, source, new_object(check.call.m, check.call.fresh_key(), cls, Entries()))


@member(MODEL, "__init__")
def _init(call: LibraryCall) -> Value:
    m, cls, given = call.m, own_class(call), call.arguments[1:]
    if any(each.is_positional and not each.stars for each in given):
        return fail(m, cls.value, call.site, "given a value by position", remedy="pass its fields by keyword")
    # What is spread from one dict is validated as that dict, so that a missing field is told as the result's.
    is_one_dict = given and given[0].source and all(each.source is given[0].source for each in given)
    source = given[0].source if is_one_dict else m.call(Value((Library("dict"),)), given, call.site)
    _filled(Validation(call, _built), cls, source or NOTHING, call.at(0).value)
    return NONE_VALUE


def _source(call: LibraryCall) -> Value:
    if len(call.arguments) != 2:
        raise NotModelled
    is_text = call.short_name.endswith(("json", "raw"))
    return call.m.call(Value((Library("json.loads"),)), [call.at(1)], call.site) if is_text else call.at(1).value


@member(MODEL, "model_validate model_validate_json parse_obj parse_raw", "classmethod")
def _validate(call: LibraryCall) -> Value:
    return _built(Validation(call, _built), own_class(call), call.m.opened(_source(call), objects=True))


@member(ADAPTER, "__init__")
def _adapter(call: LibraryCall) -> Value:
    if call.at(1).expression is None:
        raise NotModelled
    set_own(call.m, call.at(0).value, "<type>", constant(call.at(1).expression), is_new=True)
    return NONE_VALUE


@member(ADAPTER, "validate_python validate_json")
def _adapt(call: LibraryCall) -> Value:
    if (annotation := state_of(call, "<type>").constant) is None:
        raise NotModelled
    return Validation(call, _built, "the adapter").of(annotation.value, _source(call))


@member(MODEL, "model_dump model_dump_json dict json")
def _dump(call: LibraryCall) -> Value:
    given = {each.keyword: each for each in call.arguments[1:] if each.value.constant not in (Const(False), NONE)}
    if None in given:
        raise NotModelled
    chosen = {key: _names_in(call, given[key]) for key in ("include", "exclude") if key in given}
    is_json = "json" in call.short_name or ("mode" in given and call.text(None, "mode") == "json")

    def dump(owner: Value, depth: int) -> Value:
        cls = definition_of(owner.shapes[0])
        assert cls is not None
        aliases = {field.name: field.alias for field in cls.fields if field.alias and "by_alias" in given}
        unsure = [field.name for field in cls.fields if field.default or field.factory]
        unsure = unsure if "exclude_unset" in given or "exclude_defaults" in given else []
        entries = Entries()
        for name, value in _public_parts(call, cls, owner).items():
            is_chosen = depth or (name in chosen.get("include", [name]) and name not in chosen.get("exclude", ()))
            kept = value.narrowed(each for each in value.shapes if each != NONE or "exclude_none" not in given)
            if is_chosen and kept.shapes:
                copy, surely = dumped(call, kept, dump, depth), kept.shapes == value.shapes and name not in unsure
                entries = entries.with_field(aliases.get(name, name), _as_json(copy) if is_json else copy, surely)
        return call.new(dict, entries)

    result = each_object(call, call.at(0).value, lambda each: dump(each, 0))
    return call.delegate("json.dumps", result) if "json" in call.short_name else result


def _names_in(call: LibraryCall, argument: Passed) -> list[object]:
    shapes = call.items_of(argument).element.shapes
    if call.m.entries(argument.value.shapes[0]) or not all(isinstance(each, Const) for each in shapes):
        raise NotModelled
    return [each.value for each in shapes if isinstance(each, Const)]


def _public_parts(call: LibraryCall, cls: Definition, owner: Value) -> dict[str, Value]:
    """Its fields: the declared, the extra and the computed ones."""
    own = attributes_of(call.m, owner.shapes[0])
    parts = {**(own.fields if own and cls.option("extra") == "allow" else {}), **kept_fields(call, owner)}
    for name, each in _marked(call, cls, "computed").items():
        parts[name] = bound(call.m, Value((each,)), owner, name, call.site)
    return {str(name): held for name, held in parts.items() if not str(name).startswith("_")}


def _as_json(value: Value) -> Value:
    def plain(shape: Shape) -> Shape:
        is_text = shape.python_type and shape.python_type.__module__ in ("datetime", "decimal")
        return STR if is_text else value_of_member(shape)

    return value.narrowed(dict.fromkeys(map(plain, value.shapes)))


@member(MODEL, "model_copy copy")
def _copy(call: LibraryCall) -> Value:
    update = call.given(None, "update")
    changes = as_entries(call.m, update.value, update.site, "passed as `update`") if update else Entries()
    return each_object(call, call.at(0).value, lambda each: copied_object(call, each, replace(changes, declared=None)))


@member(MODEL, "__iter__")
def _pairs(call: LibraryCall) -> Value:
    def pairs(owner: Value) -> Value:
        fields = kept_fields(call, owner)
        return call.new_iterator(Items.of(call.new_tuple([constant(name), held]) for name, held in fields.items()))

    return each_object(call, call.at(0).value, pairs)


@member(MODEL, "model_fields", "classproperty")
def _fields(call: LibraryCall) -> Value:
    described = unknown("a field's description is not modelled")
    return call.new(dict, Entries({field.name: described for field in own_class(call).fields if field.is_taken}))


member(MODEL, "__eq__")(lambda call: call.gives(BOOL))
