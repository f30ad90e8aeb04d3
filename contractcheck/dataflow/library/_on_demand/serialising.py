"""Copies, and values that go through text and come back: `copy`, `json`, `pickle` and `literal_eval`."""

import ast
import json
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.outputs import output_value
from contractcheck.dataflow.domain.provenance import Output, Provenance, Step
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant, join_all, unknown, untracked
from contractcheck.dataflow.facts import Mistake
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.text import Encoded, encoded, may_be_read_back
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.dataflow.python.members import attributes_of, new_object
from contractcheck.dataflow.python.samples import MAX_TEXT
from contractcheck.dataflow.python.special import defines
from contractcheck.quiet import quietly
from contractcheck.shapes.shape import STR, Const, PythonText, Scalar, Shape, Unknown

MAX_COPIED = 200

_COPYING = ("__copy__", "__deepcopy__", "__getstate__", "__reduce__")
_PLAIN = (str, int, float, bool, type(None))


def _same(value: Value) -> Value:
    return value


@dataclass
class _Copier:
    """Makes a deep copy. `leaf` changes what is no container, and `record` each dict once it is made."""

    call: LibraryCall
    leaf: Callable[[Value], Value] = _same
    record: Callable[[Value], Value] = _same
    as_json: bool = False
    # Where nothing will read the copy, the parts of results that the program has not changed need none.
    skips_results: bool = False
    left: int = MAX_COPIED

    def value(self, value: Value, holders: tuple[Box, ...] = (), many: bool = False) -> Value:
        value = self.call.m.opened(value, objects=True)
        boxes = [shape for shape in value.shapes if isinstance(shape, Box) and self._is_container(shape)]
        others = value.narrowed(shape for shape in value.shapes if shape not in boxes)
        copies = [self._container(box, value, holders, many or box.many) for box in boxes]
        return join_all([*copies, self.leaf(others) if others.shapes else NOTHING])

    def _is_container(self, box: Box) -> bool:
        is_plain = not box.is_object and (box.definition is None or (self.as_json and box.cls is tuple))
        return is_plain and (not self.as_json or issubclass(box.cls, dict | list | tuple))

    def _container(self, box: Box, value: Value, holders: tuple[Box, ...], many: bool) -> Value:
        m, holders = self.call.m, (*holders, box)
        if self.skips_results and box.declared and not m.state.has_stored(box):
            return value.narrowed([box])
        self.left -= 1
        content = m.content(box)
        if self.left < 0 or box in holders[:-1]:
            return unknown("the copy is too large to follow", m.provenance_of(value))
        if isinstance(content, Items):
            in_many = many or content.exact is None
            content = content.map(lambda each: self.value(each, holders, in_many))
        else:
            assert isinstance(content, Entries)
            content = self._entries(content, holders, many)
        cls = box.cls if not self.as_json else list if isinstance(content, Items) else dict
        copy = m.allocate((self.call.site, "copy", box), cls, content).with_provenance(value.provenance)
        for made in copy.shapes:
            assert isinstance(made, Box)
            made.many |= many
        return self.record(copy) if isinstance(content, Entries) else copy

    def _entries(self, entries: Entries, holders: tuple[Box, ...], many: bool) -> Entries:
        name = _json_key if self.as_json else lambda key: key
        fields = {name(key): self.value(held, holders, many) for key, held in entries.fields.items()}
        rest, optional = self.value(entries.rest, holders, True), frozenset(map(name, entries.optional))
        if self.as_json:
            keys = entries.rest_key.narrowed([STR]) if rest.shapes else NOTHING
            return Entries(fields, optional, keys, rest, declared=entries.declared)
        return replace(entries, fields=fields, rest=rest)


def _json_key(key: Hashable) -> Hashable:
    return json.dumps(key) if isinstance(key, int | float | None) else key


def _copy_of_leaf(call: LibraryCall, value: Value, depth: int = 0) -> Value:
    """With a `depth`, an object's attributes are copied too, and forgotten below that depth."""
    m, copies = call.m, []
    for shape in value.shapes:
        part, own = value.narrowed([shape]), attributes_of(m, shape)
        if not isinstance(shape, Box):
            copies.append(part)
        elif own and shape.definition and shape.is_object and depth != 1 and not defines(m, part, *_COPYING):
            inner = _Copier(call, lambda leaf: _copy_of_leaf(call, leaf, depth - 1)).value if depth else _same
            fields = {name: inner(held) for name, held in own.fields.items()}
            made = new_object(m, call.fresh_key(), shape.definition, replace(own, fields=fields))
            copies.append(made.with_provenance(value.provenance))
        else:
            copies.append(untracked("the copy of an object is not followed", m.provenance_of(part)))
    return join_all(copies)


@model("copy.deepcopy")
def _deep_copy(call: LibraryCall) -> Value:
    return _Copier(call, lambda leaf: _copy_of_leaf(call, leaf, depth=4)).value(call.at(0).value)


@model("copy.copy")
def _copy(call: LibraryCall) -> Value:
    value = call.m.opened(call.at(0).value, objects=True)
    return join_all(
        call.new(shape.cls, call.m.content(shape)).with_provenance(value.provenance)
        if isinstance(shape, Box) and not shape.is_object and not shape.definition
        else _copy_of_leaf(call, value.narrowed([shape]))
        for shape in value.shapes
    )


@model("json.dumps", "json.dump")
def _dumps(call: LibraryCall) -> Value:
    m, subject, default = call.m, call.at(0, "obj"), call.optional(None, "default")
    if call.optional(None, "cls") or call.has_spread:
        raise NotModelled
    if default is None and (part := _without_json_form(call, subject.value)):
        inside = "" if part.shapes == subject.value.shapes else f" with {m.freeze(part, subject.site).kind} in it"
        remedy = f"convert {'that' if inside else 'it'} to a list or to text first, or pass `default=`"
        return fail(m, subject.value, subject.site, f"passed to `{call.name}`{inside}", remedy=remedy)
    made = [subject.value]

    def leaf(value: Value) -> Value:
        foreign = value.narrowed(each for each in value.shapes if each.python_type not in (*_PLAIN, None))
        if not foreign.shapes:
            return value
        if default is None:
            doubt(m, m.opened(foreign), subject.site, f"passed to `{call.name}`")
            made.append(NOTHING)
        else:
            made.append(call.map(default, Items(None, foreign)).element)
        is_plain = made[-1].shapes and all(each.python_type in _PLAIN for each in made[-1].shapes)
        written = made[-1] if is_plain else unknown("its JSON form is not modelled", m.provenance_of(value, made[-1]))
        return value.narrowed(each for each in value.shapes if each not in foreign.shapes).join(written)

    is_kept = may_be_read_back(m)
    copy = _Copier(call, leaf, as_json=True, skips_results=not is_kept).value(subject.value)
    text = Value((encoded(call, str, "json", copy) if is_kept else STR,), m.provenance_of(*made))
    if call.short_name == "dumps":
        return text
    call.method(call.at(1, "fp"), "write", text)
    return NONE_VALUE


def _without_json_form(call: LibraryCall, value: Value, depth: int = 0) -> Value | None:
    """A part that is surely there, and that is of no class which JSON has."""
    value = call.m.opened(value)
    classes = [shape.python_type for shape in value.shapes]
    if classes and not any(cls is None or issubclass(cls, (*_PLAIN, dict, list, tuple)) for cls in classes):
        return value
    box = value.shapes[0] if len(value.shapes) == 1 and depth < 4 else None
    if not isinstance(box, Box) or not call.m.state.has_stored(box):
        return None
    content = call.m.content(box)
    if isinstance(content, Entries):
        parts = [content.rest, *(held for key, held in content.fields.items() if key not in content.optional)]
    else:
        parts = list(getattr(content, "exact", None) or content.values())
    call.m.spend(len(parts) // 8)
    return next(filter(None, (_without_json_form(call, part, depth + 1) for part in parts)), None)


@model("pickle.dumps", "ast.literal_text")
def _python_form(call: LibraryCall) -> Value:
    """`literal_text` stands for `repr`, where its text may be read back."""
    return call.gives(encoded(call, bytes if call.name == "pickle.dumps" else str, "python", _deep_copy(call)))


@model("pickle.loads", "ast.literal_eval")
def _from_python_form(call: LibraryCall) -> Value:
    text = call.value(0)
    if not any(shape.python_type in (str, bytes, None) for shape in text.shapes):
        action, exception = f"passed to `{call.name}`", "ValueError" if "ast" in call.name else "TypeError"
        return fail(call.m, text, call.at(0).site, action, call.site, mistake=Mistake.PARSED_TWICE, exception=exception)
    return join_all(
        _parsed(call, shape, text) if isinstance(shape, PythonText) else _decoded(call, shape, text, ast.literal_eval)
        for shape in text.shapes
    )


@model("json.load", "json.loads")
def _loads(call: LibraryCall) -> Value:
    m, source = call.m, call.at(0, "s" if call.short_name == "loads" else "fp")
    if call.short_name == "load" and all(shape.python_type in (str, dict, list) for shape in source.value.shapes):
        remedy = "`json.load` reads a file; `json.loads` parses text"
        return fail(m, source.value, source.site, "passed to `json.load`", exception="AttributeError", remedy=remedy)
    given = call.method(source, "read") if call.short_name == "load" else source.value
    text = m.opened(given, objects=given.provenance.copied and given.provenance.has(Output))
    readable = [shape for shape in text.shapes if shape.python_type in (str, bytes, None)]
    if not readable:
        return fail(m, text, source.site, "passed to `json.loads`", call.site, mistake=Mistake.PARSED_TWICE)
    if all(_is_repr_of_record(call, shape) for shape in readable):
        action, remedy = "parsed as JSON, though `str` or `repr` wrote it", "use the value itself, or `json.dumps`"
        return fail(m, text, source.site, action, exception="JSONDecodeError", remedy=remedy)
    if all(isinstance(shape, PythonText) for shape in readable):
        remedy = "parse it with `ast.literal_eval`"
        return fail(m, text, source.site, "parsed as JSON", exception="JSONDecodeError", remedy=remedy)
    keywords = {each.keyword for each in call.arguments if each is not source}
    if keywords - {"object_hook", "object_pairs_hook", "parse_float", "strict"}:
        raise NotModelled
    m.notes.uses_results |= bool(text.provenance.outputs)
    parsed = join_all(_parsed(call, shape, text) for shape in readable)
    return _hooked(call, parsed) if keywords - {"strict"} else parsed


def _hooked(call: LibraryCall, parsed: Value) -> Value:
    hook, of_pairs, of_float = (
        call.optional(None, name) for name in ("object_hook", "object_pairs_hook", "parse_float")
    )

    def record(made: Value) -> Value:
        if of_pairs and of_pairs.shapes in ((Library("collections.OrderedDict"),), (Library("dict"),)):
            return call.apply_apart(of_pairs, made)
        if of_pairs:
            return call.apply_apart(of_pairs, call.delegate("list", call.delegate("dict.items", made)))
        return call.apply_apart(hook, made) if hook else made

    def leaf(value: Value) -> Value:
        if value.unknown and (hook or of_pairs):
            raise NotModelled
        if of_float and any(shape.python_type is float for shape in value.shapes):
            return value.join(call.apply_apart(of_float, value.narrowed([STR])))
        return value

    return _Copier(call, leaf, record).value(parsed)


def _is_repr_of_record(call: LibraryCall, shape: Shape) -> bool:
    if not isinstance(shape, Encoded) or shape.dialect != "python":
        return False
    records = [call.m.entries(each) for each in shape.content(call.m).shapes]
    return all(each and len(each.fields) > len(each.optional) for each in records)


def _parsed(call: LibraryCall, shape: Shape, text: Value) -> Value:
    provenance, outputs = text.provenance, text.provenance.outputs
    if isinstance(shape, Scalar) and shape.parsed and provenance.copied and len(outputs) == 1:
        key = (call.site, outputs[0], shape)
        if key not in call.m.context.made:
            call.m.context.made[key] = output_value(shape.parsed.shapes, outputs[0])
        return Value(call.m.context.made[key].shapes, provenance.through(Step(call.site, "parsed here")))
    return _decoded(call, shape, text, lambda written: json.loads(written, parse_constant=float))


def _decoded(call: LibraryCall, shape: Shape, text: Value, parse: Callable[[str], Any]) -> Value:
    if isinstance(shape, Encoded) and shape.dialect in ("json", "json" if "json" in call.name else "python"):
        return _Copier(call).value(shape.content(call.m)).under(text.provenance.control)
    if isinstance(shape, Const) and text.constant and isinstance(shape.value, str) and len(shape.value) <= MAX_TEXT:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), quietly():
            return _built(call, parse(shape.value), call.provenance, 0)
    if isinstance(shape, Unknown):
        return Value((shape,), text.provenance)
    reason = f"no schema says what the {'JSON ' if 'json' in call.name else ''}text holds"
    return Value((Unknown(reason),), text.provenance)


def _built(call: LibraryCall, data: object, provenance: Provenance, depth: int) -> Value:
    if depth > 8 or data != data or isinstance(data, set):
        return unknown("the text is too intricate to follow", provenance)
    if isinstance(data, list | tuple):
        return call.new(type(data), Items.of([_built(call, each, provenance, depth + 1) for each in data]))
    if isinstance(data, dict):
        fields: dict[Hashable, Value] = {key: _built(call, each, provenance, depth + 1) for key, each in data.items()}
        return call.new(dict, Entries(fields))
    return constant(data, provenance)
