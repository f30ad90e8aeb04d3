"""What dataclasses, named tuples and pydantic models share: fields, a constructor made of them, and copying."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from inspect import _ParameterKind as Kind

from contractcheck.dataflow.domain.callables import Library, Partial, Passed
from contractcheck.dataflow.domain.heap import Box, Definition, Entries, Field, Items
from contractcheck.dataflow.domain.values import NOTHING, Value, join_all, unknown
from contractcheck.dataflow.engine.binding import bind
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.failures import fail, leave_open
from contractcheck.dataflow.python.iteration import taken_from
from contractcheck.dataflow.python.members import attributes_of, definition_of, find_member, new_object, set_members
from contractcheck.english.words import names
from contractcheck.program import nodes as n

_SPECIFIER = Value((Library("field.specifier"),))
# The options of a field that must be constants, and those whose effect is not followed.
_FLAGS = frozenset({"alias", "validation_alias", "init", "kw_only"})
_UNMODELLED = frozenset({"converter", "exclude", "serialization_alias"})
MAX_DEPTH = 6


@model("dataclasses.field", "pydantic.Field", "pydantic.PrivateAttr", "attrs.field", "attr.field")
def _specifier(call: LibraryCall) -> Value:
    call.takes_anything()
    return Value((Partial(_SPECIFIER, tuple(call.arguments)),))


def annotation_name(annotation: n.Expression | None) -> str:
    """`Optional` for `typing.Optional[str]`, also in quotes; `conint` for `conint(ge=1)`."""
    if isinstance(annotation, n.CallExpr):
        return annotation_name(annotation.function)
    if isinstance(annotation, n.Constant):
        return str(annotation.value).partition("[")[0].rpartition(".")[2]
    head = annotation.owner if isinstance(annotation, n.Subscript) else annotation
    return ((head and n.dotted_name(head)) or "").rpartition(".")[2]


def declare_fields(call: LibraryCall, cls: Definition, is_keyword_only: bool = False) -> None:
    """Turn the class's annotated names into fields, after those that it inherits."""
    if cls.node is None or call.m.entries(cls.holder) is None:
        raise NotModelled
    fields = {field.name: field for each in reversed(cls.above) for field in each.fields}
    for name, annotation in cls.node.annotated:
        kind, given = annotation_name(annotation), find_member(call.m, [cls], name)
        is_keyword_only |= kind == "KW_ONLY"
        if kind not in ("ClassVar", "KW_ONLY"):
            field = Field(name, annotation, given, is_keyword_only=is_keyword_only, is_kept=kind != "InitVar")
            fields[name] = field = specified(field, given) if given else field
            set_members(call.m, cls, {name: field.default})
    cls.fields = tuple(fields.values())


def specified(field: Field, given: Value) -> Field:
    """The field as `field(...)` or `Field(...)` describes it, if that is what is given."""
    shape = given.shapes[0] if given.shapes else None
    if not isinstance(shape, Partial) or shape.function != _SPECIFIER:
        return field
    options = {each.keyword or "default": each.value for each in shape.arguments}
    flags = {name: value.constant.value for name, value in options.items() if value.constant}
    alias = flags.get("validation_alias") or flags.get("alias")
    is_computed = any(name not in flags for name in options.keys() & _FLAGS)
    if is_computed or options.keys() & _UNMODELLED or any(each.stars for each in shape.arguments):
        raise NotModelled
    return field._replace(
        default=None if flags.get("default") is ... else options.get("default"),
        factory=options.get("default_factory") or options.get("factory"),
        is_taken=bool(flags.get("init", True)),
        is_keyword_only=bool(flags.get("kw_only", field.is_keyword_only)),
        alias=str(alias) if alias else field.alias,
    )


def default_of(call: LibraryCall, field: Field) -> Value:
    return call.apply_apart(field.factory) if field.factory else field.default or NOTHING


def field_values(call: LibraryCall, cls: Definition, arguments: Sequence[Passed]) -> dict[Hashable, Value]:
    """Bind a generated constructor's arguments. A field that it does not take, and that has no default, is left out."""
    m, site = call.m, call.site
    kinds = {
        field.name: Kind.KEYWORD_ONLY if field.is_keyword_only else Kind.POSITIONAL_OR_KEYWORD
        for field in cls.fields
        if field.is_taken
    }
    binding = bind([n.Param(site, name, kind, None) for name, kind in kinds.items()], arguments)
    required = {field.name for field in cls.fields if not (field.default or field.factory)}
    missing, failure = [each.name for each in binding.missing if each.name in required], None
    if binding.unknown or binding.surplus or binding.repeated:
        extra = names(each.keyword for each in binding.unknown) or "more values than it has fields"
        failure = fail(m, cls.value, site, f"given {extra}", remedy=f"pass only {names(kinds)}")
    elif missing:
        failure = fail(m, cls.value, site, f"made without {names(missing)}", remedy=f"pass {names(missing)} too")
    for each in binding.perhaps_unknown[:1]:
        reason = f"it may have `{each.keyword}`, which `{cls.name}` does not take"
        leave_open(m, each, "spread with `**`", reason, is_whole=True)
    values: dict[Hashable, Value] = {}
    for field in cls.fields:
        given = [argument for parameter, argument in binding.bound if parameter.name == field.name]
        value = join_all(argument.value for argument in given)
        if not given or not given[-1].certain:
            loose = [each.value for each in binding.loose if field.is_taken]
            value = join_all([value, *loose, default_of(call, field)])
        if value.shapes or field.is_taken:
            values[field.name] = value if value.shapes else failure or unknown(f"`{field.name}` is not given")
    return values


def kept_fields(call: LibraryCall, owner: Value) -> dict[Hashable, Value]:
    """The fields of one object."""
    shape = owner.shapes[0]
    definition, own = definition_of(shape), attributes_of(call.m, shape)
    if definition is None or own is None:
        raise NotModelled
    return {f.name: taken_from(owner, own.fields[f.name]) for f in definition.fields if f.name in own.fields}


def each_object(call: LibraryCall, value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply `change` to each kind of the value by itself, as long as one is an object with fields."""
    instances = [shape for shape in value.shapes if shape.python_type is not type]
    objects = [shape for shape in instances if (cls := definition_of(shape)) and cls.fields]
    if not objects or value.unknown:
        raise NotModelled
    return call.m.each_of(objects, lambda shape: change(value.narrowed([shape])))


def dumped(call: LibraryCall, value: Value, dump: Callable[[Value, int], Value], depth: int) -> Value:
    """A copy in which `dump` has replaced each object with fields. A tool's data holds none, and stays as it is."""
    m, copies = call.m, []
    for shape in value.shapes:
        part, content = value.narrowed([shape]), m.content(shape) if isinstance(shape, Box) else None
        if not isinstance(shape, Box) or shape.declared:
            copies.append(part)
        elif depth > MAX_DEPTH:
            copies.append(unknown("it is nested too deeply to follow", m.provenance_of(part)))
        elif shape.cls is object:
            copies.append(dump(part, depth + 1) if shape.definition and shape.definition.fields else part)
        elif isinstance(content, Items) and not shape.definition:
            copies.append(call.new(shape.cls, content.map(lambda each: dumped(call, each, dump, depth + 1))))
        elif isinstance(content, Entries) and shape.cls is dict:
            fields = {key: dumped(call, held, dump, depth + 1) for key, held in content.fields.items()}
            rest = dumped(call, content.rest, dump, depth + 1)
            copies.append(call.new(dict, replace(content, fields=fields, rest=rest)))
        else:
            copies.append(part)
    return join_all(copies)


def copied_object(call: LibraryCall, owner: Value, changes: Entries) -> Value:
    definition, own = definition_of(owner.shapes[0]), attributes_of(call.m, owner.shapes[0])
    if definition is None or own is None:
        raise NotModelled
    return new_object(call.m, call.fresh_key(), definition, own.updated(changes)).under(owner.provenance.control)
