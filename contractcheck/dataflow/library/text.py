"""Making and parsing text: `str`, `format`, `join`, `json` and `re`."""

import json
import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from contractcheck.dataflow.domain.heap import ITERATOR, KEYS_VIEW, VALUES_VIEW, Entries, Items
from contractcheck.dataflow.domain.outputs import output_value
from contractcheck.dataflow.domain.provenance import Provenance, Step
from contractcheck.dataflow.domain.values import Value, constant, join_all, unknown
from contractcheck.dataflow.facts import Mistake
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model
from contractcheck.dataflow.python.expressions import formatted
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.operators import WIDE_FORMAT
from contractcheck.dataflow.python.samples import MAX_TEXT, compiled, folded, trial
from contractcheck.shapes.shape import INT, NONE, STR, Scalar, Shape, Unknown


@model(
    "str", "repr", "ascii", "pprint.pformat", "textwrap.dedent", "textwrap.fill", "textwrap.shorten", "str.translate"
)
def _as_text(call: LibraryCall) -> Value:
    call.takes_anything()
    if call.name == "str" and len(call.arguments) == 1 and not call.has_spread:
        value = call.m.opened(call.arguments[0].value)
        if all(shape.python_type is str for shape in value.shapes):
            return value
        if texts := folded(str, [value]):
            return join_all(constant(text, call.provenance) for text in texts)
    return call.gives(STR)


@model("format")
def _format(call: LibraryCall) -> Value:
    return formatted(call.m, call.value(0), call.optional(1) or constant(""), call.at(0).site)


@model("str.format", "str.format_map")
def _str_format(call: LibraryCall) -> Value:
    template = call.value(0).constant
    # Braces with a dot, a bracket or another brace inside could reach into objects or set a huge width.
    is_simple = (
        template
        and not WIDE_FORMAT.search(str(template.value))
        and not re.search(r"\{[^}:]*[.\[]|\{[^}]*\{", str(template.value))
    )
    if (
        is_simple
        and call.short_name == "format"
        and len(call.positional) == len(call.arguments)
        and not call.has_spread
    ) and (texts := folded(str.format, [argument.value for argument in call.arguments])):
        return join_all(constant(text, call.provenance) for text in texts)
    return call.gives(STR)


@model("str.join")
def _join(call: LibraryCall) -> Value:
    m, items = call.m, call.items(1)
    provenance = m.provenance_of(call.value(0), items.element).under(call.value(1).provenance.control)
    if items.exact is not None and (
        texts := folded(lambda glue, *parts: glue.join(parts), [call.value(0), *items.exact])
    ):
        return join_all(constant(text, provenance) for text in texts)
    if trial(m, lambda part: "".join([part]), [items.element]) == []:
        return fail(
            m,
            m.opened(items.element),
            call.at(1).site,
            "joined as if it were a string",
            remedy="turn each element into text first, as in `map(str, ...)`",
        )
    return Value((STR,), provenance)


@model("json.dumps")
def _dumps(call: LibraryCall) -> Value:
    value = call.value(0, "obj")
    has_no_json_form = all(
        shape.python_type in (set, date, datetime, ITERATOR, KEYS_VIEW, VALUES_VIEW) for shape in value.shapes
    )
    if has_no_json_form and not call.given(None, "default") and not call.given(None, "cls"):
        return fail(
            call.m,
            value,
            call.at(0, "obj").site,
            "passed to `json.dumps`",
            remedy="convert it to a list or to text first",
        )
    return call.gives(STR)


@model("json.load")
def _load(call: LibraryCall) -> Value:
    if all(shape.python_type in (str, dict, list) for shape in call.value(0).shapes):
        remedy = "`json.load` reads a file; `json.loads` parses text"
        return fail(
            call.m, call.value(0), call.at(0).site, "passed to `json.load`", exception="AttributeError", remedy=remedy
        )
    return harmless(call)


@model("json.loads")
def _loads(call: LibraryCall) -> Value:
    text = call.value(0, "s")
    readable = [shape for shape in text.shapes if shape.python_type in (str, bytes, None)]
    if not readable:
        return fail(
            call.m, text, call.at(0, "s").site, "passed to `json.loads`", call.site, mistake=Mistake.PARSED_TWICE
        )
    if len(call.arguments) > 1:  # A hook may change what is built.
        raise NotModelled
    call.m.notes.uses_results |= bool(text.provenance.outputs)
    return join_all(_parsed(call, shape, text) for shape in readable)


def _parsed(call: LibraryCall, shape: Shape, text: Value) -> Value:
    provenance, outputs = text.provenance, text.provenance.outputs
    if isinstance(shape, Scalar) and shape.parsed and provenance.copied and len(outputs) == 1:
        key = (call.site, outputs[0], shape)
        if key not in call.m.context.made:
            call.m.context.made[key] = output_value(shape.parsed.shapes, outputs[0])
        return Value(call.m.context.made[key].shapes, provenance.through(Step(call.site, "parsed here")))
    if text.constant and len(text.constant.value) <= MAX_TEXT:
        with suppress(ValueError, RecursionError):
            return _built(call, json.loads(text.constant.value, parse_constant=float), call.provenance, 0)
    if isinstance(shape, Unknown):
        return Value((shape,), provenance)
    return Value((Unknown("no schema says what the JSON text holds"),), provenance if outputs else call.provenance)


def _built(call: LibraryCall, data: object, provenance: Provenance, depth: int) -> Value:
    if depth > 8 or data != data:
        return unknown("the JSON is too deep to follow", provenance)
    if isinstance(data, list):
        return call.new(list, Items.of([_built(call, each, provenance, depth + 1) for each in data]))
    if isinstance(data, dict):
        fields: dict[Hashable, Value] = {key: _built(call, each, provenance, depth + 1) for key, each in data.items()}
        return call.new(dict, Entries(fields))
    return constant(data, provenance)


@dataclass(frozen=True, slots=True)
class _Regex(Scalar):
    """A compiled pattern. Patterns are compiled to count their groups, and never matched."""

    groups: int | None = None


def _group_count(pattern: Value) -> int | None:
    shape = pattern.shapes[0] if len(pattern.shapes) == 1 else None
    if isinstance(shape, _Regex):
        return shape.groups
    written = pattern.constant.value if pattern.constant else None
    # A verbose pattern's comments may hold brackets.
    found = compiled(written) if isinstance(written, str) and "# " not in written else None
    return found.groups if found else None


@model("re.compile")
def _compile(call: LibraryCall) -> Value:
    if any(shape.python_type is not str for shape in call.value(0, "pattern").shapes):
        return harmless(call)
    return call.gives(_Regex(re.Pattern, groups=_group_count(call.value(0, "pattern"))))


@model("search match fullmatch findall finditer split sub", of="re")
@model("search match fullmatch findall finditer split sub", of="re.Pattern")
def _search(call: LibraryCall) -> Value:
    name, pattern = call.short_name, call.value(0, "pattern")
    subject = call.at(2 if name == "sub" else 1, "string")
    if not all(shape.python_type in (str, re.Pattern) for shape in pattern.shapes):
        raise NotModelled
    if trial(call.m, lambda text: re.search("1", text), [subject.value]) == []:
        return fail(call.m, call.m.opened(subject.value), subject.site, f"passed to `{name}` as the text to search")
    text, match = call.gives(STR), call.gives(Scalar(re.Match))
    if name == "sub":
        replacement = call.value(1, "repl")
        if any(shape.python_type is not str for shape in replacement.shapes):
            return Value((STR,), call.m.provenance_of(text, call.map(replacement, Items(None, match)).element))
        return text
    if name == "finditer":
        return call.new_iterator(Items(None, match))
    if name == "split":
        return call.new(list, Items(None, text if _group_count(pattern) == 0 else call.gives(STR, NONE)))
    if name != "findall":
        return call.gives(Scalar(re.Match), NONE)
    groups = _group_count(pattern)
    found = (
        unknown("the pattern is not known", call.provenance)
        if groups is None
        else text
        if groups < 2
        else call.new_tuple([text] * groups)
    )
    return call.new(list, Items(None, found))


@model("group groups groupdict start end", of="re.Match")
def _group(call: LibraryCall) -> Value:
    text, name = call.gives(STR), call.short_name
    if name in ("start", "end"):
        return call.gives(INT)
    if name == "groupdict":
        return call.new(dict, Entries(rest_key=text, rest=text))
    return (
        text
        if name == "group" and len(call.arguments) < 3 and not call.has_spread
        else call.new(tuple, Items(None, text))
    )
