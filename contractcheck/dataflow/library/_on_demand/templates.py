"""Templates read fields: `str.format`, `%` and `string.Template`.

A read is placed at the whole call, since no part of the code spells just its key.
"""

import re
from collections.abc import Callable, Iterator
from string import Formatter, Template

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.values import NOTHING, Value, constant, join_all
from contractcheck.dataflow.facts import Fact, Failure, ResultUse
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.expressions import formatted
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.operators import BINARY
from contractcheck.dataflow.python.samples import folded, trial
from contractcheck.dataflow.python.subscripts import read_item, read_softly
from contractcheck.english.words import counted
from contractcheck.shapes.shape import STR, Const

PERCENT_FIELD = re.compile(
    r"%(?:\((?P<key>[^()]*)\))?[#0 +-]*(?P<sizes>(?:\*|\d*)(?:\.(?:\*|\d*))?)[hlL]?(?P<kind>.?)", re.S
)
_FIELD_NAME = re.compile(r"([^.\[]*)((?:\.[^.\[]+|\[[^\]]+\])*)")
_STEP = re.compile(r"\.([^.\[]+)|\[([^\]]+)\]")
_CONVERSIONS = {"s": "str", "r": "repr", "a": "ascii"}


class _Misfit(Exception):
    """Filling the template raises. It holds the exception's name, what is wrong, and what to do."""


def _filled(call: LibraryCall, template: Passed, pieces_of: Callable[[str], Iterator[Value]]) -> Value:
    m, value = call.m, call.m.opened(template.value)
    if value.constant:
        return _filled_one(call, Passed(value, template.site), pieces_of)
    if all(isinstance(shape, Const) for shape in value.shapes) and not m.tries:
        # It is not known which template goes with which values, so they are all right, or else left open.
        known, seen = len(m.recorder.facts), set(call.seen)
        texts = [_filled_one(call, Passed(value.narrowed([s]), template.site), pieces_of) for s in value.shapes]
        if not any(map(_raises, m.recorder.facts[known:])):
            return join_all(texts)
        del m.recorder.facts[known:]
        call.seen = seen
    m.recorder.consume(call.provenance.influences)
    return call.gives(STR)


def _raises(fact: Fact) -> bool:
    return isinstance(fact, Failure) or (isinstance(fact, ResultUse) and fact.raises)


def _filled_one(call: LibraryCall, template: Passed, pieces_of: Callable[[str], Iterator[Value]]) -> Value:
    m, value = call.m, template.value
    assert value.constant
    call.takes_anything()
    try:
        pieces = list(pieces_of(str(value.constant.value)))
    except _Misfit as misfit:
        exception, action, remedy = misfit.args
        return fail(m, value, template.site, action, call.site, exception=exception, remedy=remedy)
    provenance = m.provenance_of(value, *pieces)
    texts = folded(lambda *parts: "".join(parts), pieces)
    return join_all(constant(text, provenance) for text in texts) if texts else Value((STR,), provenance)


def _invalid(what: object) -> _Misfit:
    return _Misfit("ValueError", f"not a valid template: {what}", "fix the template")


def _keyword(call: LibraryCall, name: str, mapping: Passed | None = None) -> Value:
    """The value for a name: a keyword's, or else the mapping's."""
    given = [each for each in call.arguments if each.keyword == name]
    spread = [each for each in call.arguments if each.source]
    if given and (mapping is None or given[0].certain):
        return given[0].value
    if mapping:
        found = [each.value for each in call.arguments if each.stars == 2 or each in given]
        return join_all(found) if found else read_item(call.m, mapping.value, constant(name), mapping.site, call.site)
    if loose := [each.value for each in call.arguments if each.stars == 2 and not each.source]:
        return join_all(loose)
    if not spread:
        raise _Misfit("KeyError", f"filled with no value for `{name}`", f"pass `{name}=...`, or fix the name")
    sources = join_all(each.source or NOTHING for each in spread)
    return read_item(call.m, sources, constant(name), spread[0].site, call.site)


@model("str.format", "str.format_map")
def _format(call: LibraryCall) -> Value:
    numbering: list[bool] = []

    def argument(name: str) -> Passed:
        if name and not name.isdecimal():
            mapping = call.at(1) if call.short_name == "format_map" else None
            sites = (each.site for each in call.arguments if each.keyword == name and not each.source)
            return Passed(_keyword(call, name, mapping), next(sites, call.site))
        numbering.append(bool(name))
        if numbering[0] != numbering[-1]:
            raise _invalid("it numbers some of its fields and not others")
        at, given = int(name[:9]) if name else len(numbering) - 1, call.positional[1:]
        if any(each.stars for each in given[: at + 1]):
            return Passed(join_all(each.value for each in given), call.site)
        if at >= len(given):
            raise _Misfit("IndexError", f"filled with only {counted(len(given), 'value')}", "pass one for each field")
        return given[at]

    def pieces_of(template: str, depth: int = 0) -> Iterator[Value]:
        if not depth:
            numbering.clear()
        try:
            parts = list(Formatter().parse(template))
        except ValueError as error:
            raise _invalid(error) from None
        for text, name, spec, conversion in parts:
            yield constant(text)
            if name is None:
                continue
            if not (field := _FIELD_NAME.fullmatch(name)) or conversion not in (None, *_CONVERSIONS) or depth > 1:
                raise _invalid(f"`{name}{'!' + conversion if conversion else ''}` is no field")
            root = argument(field[1])
            value = _followed(call, root, field[2])
            specs = folded(lambda *each: "".join(each), list(pieces_of(spec or "", depth + 1)))
            value = call.delegate(_CONVERSIONS[conversion], value) if conversion else value
            yield formatted(call.m, value, join_all(map(constant, specs)) if specs else Value((STR,)), root.site)

    return _filled(call, call.at(0), pieces_of)


def _followed(call: LibraryCall, root: Passed, path: str) -> Value:
    value = root.value
    for name, key in _STEP.findall(path):
        if name:
            value = read_attribute(call.m, value, name, root.site, call.site)
        else:
            value = read_item(call.m, value, constant(int(key[:9]) if key.isdecimal() else key), root.site, call.site)
    return value


@model("str.__mod__")
def _percent(call: LibraryCall) -> Value:
    m, (template, operand) = call.m, call.positional
    if texts := folded(BINARY["%"], [template.value, operand.value]):
        return join_all(constant(text, call.provenance) for text in texts)

    def pieces_of(text: str) -> Iterator[Value]:
        fields = [field for field in PERCENT_FIELD.finditer(text) if field[0] != "%%"]
        if wrong := [field[0] for field in fields if not field["kind"] or field["kind"] not in "diouxXeEfFgGcrsa"]:
            raise _invalid(f"`{wrong[0]}` is no field, and a percent sign is written `%%`")
        if any(field["key"] is not None for field in fields):
            keys = [constant(field["key"]) if field["key"] is not None else None for field in fields]
            values = [
                read_item(m, operand.value, key, operand.site, call.site) if key else operand.value for key in keys
            ]
            kinds = [field["kind"] for field in fields]
        else:
            kinds = [kind for field in fields for kind in "d" * field["sizes"].count("*") + field["kind"]]
            values = _by_position(call, operand, kinds)
        yield Value((STR,))
        yield from (_converted(call, kind, value, operand) for kind, value in zip(kinds, values, strict=True))

    return _filled(call, call.at(0), pieces_of)


def _by_position(call: LibraryCall, operand: Passed, kinds: list[str]) -> list[Value]:
    m, value, options, counts = call.m, operand.value, [], []
    if kinds not in (["s"], ["r"]):
        doubt(m, m.opened(value), operand.site, "used to fill a template")
    for shape in value.shapes:
        own = value.narrowed([shape])
        is_tuple = isinstance(shape, Box) and shape.cls is tuple
        items = iterate(m, own, operand.site) if is_tuple else Items.of([own])
        # A template with no field takes any one container, as it might a mapping.
        if items.exact is None or m.opened(own).unknown or not (kinds or is_tuple or isinstance(shape, Const)):
            options.append([items.element] * len(kinds))
        elif len(items.exact) == len(kinds):
            options.append(list(items.exact))
        counts.append(len(items.exact or ()))
    if not options:
        action = f"filled with {counted(counts[0] if counts else 0, 'value')} for {counted(len(kinds), 'field')}"
        raise _Misfit("TypeError", action, "give a tuple with one value for each field")
    return [join_all(column) for column in zip(*options, strict=True)]


def _converted(call: LibraryCall, kind: str, value: Value, operand: Passed) -> Value:
    if kind in _CONVERSIONS:
        return call.delegate(_CONVERSIONS[kind], value)
    value, action = call.m.opened(value), f"formatted with `%{kind}`"
    if trial(call.m, lambda each: f"%{kind}" % (each,), [value]) == []:
        return fail(call.m, value, operand.site, action)
    doubt(call.m, value, operand.site, action)
    return value.narrowed([STR])


@model("string.Template")
def _template(call: LibraryCall) -> Value:
    return call.new_object(call.name, template=call.value(0, "template"))


@model("substitute safe_substitute", of="string.Template")
def _substitute(call: LibraryCall) -> Value:
    template, is_safe = Passed(call.held("template"), call.at(0).site), call.short_name != "substitute"
    if len(call.positional) > 2 or any(each.stars for each in call.positional):
        raise NotModelled
    mapping = call.positional[1] if len(call.positional) == 2 else None

    def pieces_of(text: str) -> Iterator[Value]:
        yield Value((STR,))
        for field in Template.pattern.finditer(text):
            if name := field["named"] or field["braced"]:
                yield call.delegate("str", _if_any(call, name, mapping) if is_safe else _keyword(call, name, mapping))
            elif field["invalid"] is not None and not is_safe:
                raise _invalid("a dollar sign is written `$$`")

    return _filled(call, template, pieces_of)


def _if_any(call: LibraryCall, name: str, mapping: Passed | None) -> Value:
    """A name with no value stays in the text."""
    source = mapping or next((Passed(each.source, each.site) for each in call.arguments if each.source), None)
    if any(each.keyword == name or each.stars for each in call.arguments):
        return _keyword(call, name, mapping)
    if source is None:
        return constant(f"${name}")
    if not all(map(call.m.entries, source.value.shapes)) or call.m.opened(source.value).unknown:
        raise NotModelled
    return read_softly(call.m, source.value, constant(name), constant(f"${name}"), source.site, call.site, "get")
