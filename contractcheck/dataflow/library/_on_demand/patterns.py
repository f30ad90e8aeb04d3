"""`re`. Patterns are compiled to learn their groups, and never matched."""

import re

from contractcheck.dataflow.domain.heap import Entries, Items
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, join_all, unknown
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.dataflow.python.samples import compiled, trial
from contractcheck.immutable import immutable
from contractcheck.shapes.shape import INT, NONE, STR, Const, Scalar

# Without one of these, every group takes part in every match.
_SKIPS_A_GROUP = re.compile(r"\)(?:[?*]|\{0?,|\{0)|\||\(\?<?!|\(\?\(")
_FLAT = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.S)


@immutable()
class _Regex(Scalar):
    """A pattern, or a match of one."""

    pattern: re.Pattern[str] | None = None


def _pattern_of(value: Value) -> re.Pattern[str] | None:
    shapes = [shape for shape in value.shapes if shape != NONE]
    shape = shapes[0] if len(shapes) == 1 else None
    if isinstance(shape, _Regex):
        return shape.pattern
    # A verbose pattern's comments may hold brackets.
    is_plain = isinstance(shape, Const) and isinstance(shape.value, str) and not re.search(r"# |\s#.*\n", shape.value)
    return compiled(shape.value) if isinstance(shape, Const) and is_plain else None


@model("re.compile")
def _compile(call: LibraryCall) -> Value:
    if any(shape.python_type is not str for shape in call.value(0, "pattern").shapes):
        return harmless(call)
    return call.gives(_Regex(re.Pattern, pattern=_pattern_of(call.value(0, "pattern"))))


@model("search match fullmatch findall finditer split sub subn", of="re")
@model("search match fullmatch findall finditer split sub subn", of="re.Pattern")
def _search(call: LibraryCall) -> Value:
    name, given = call.short_name, call.value(0, "pattern")
    subject, action = call.at(2 if name.startswith("sub") else 1, "string"), f"passed to `{name}` as the text to search"
    if not all(shape.python_type in (str, re.Pattern) for shape in given.shapes):
        raise NotModelled
    if trial(call.m, lambda text: re.search("1", text), [subject.value]) == []:
        return fail(call.m, call.m.opened(subject.value), subject.site, action)
    doubt(call.m, call.m.opened(subject.value), subject.site, action)
    pattern = _pattern_of(given)
    text, match = call.gives(STR), call.gives(_Regex(re.Match, pattern=pattern))
    if name.startswith("sub"):
        text = Value((STR,), call.m.provenance_of(text, _replacement(call, match)))
        return text if name == "sub" else call.new_tuple([text, call.gives(INT)])
    if name == "finditer":
        return call.new_iterator(Items(None, match))
    if name == "split":
        return call.new(list, Items(None, _group_text(call, pattern)))
    if name != "findall":
        return match.join(NONE_VALUE)
    if pattern is None:
        return call.new(list, Items(None, unknown("the pattern is not known", call.provenance)))
    return call.new(list, Items(None, text if pattern.groups < 2 else call.new_tuple([text] * pattern.groups)))


def _replacement(call: LibraryCall, match: Value) -> Value:
    given, value = call.at(1, "repl"), call.at(1, "repl").value
    if any(shape.python_type in (None, object) for shape in value.shapes) and not value.unknown:
        value = call.map(value, Items(None, match)).element
    value = call.m.opened(value)
    doubt(call.m, value, given.site, "put in the place of a match")
    if value.shapes and not any(shape.python_type in (str, type(None), None) for shape in value.shapes):
        return fail(call.m, value, given.site, "put in the place of a match", remedy="turn it into text, with `str`")
    return value


def _group_text(call: LibraryCall, pattern: re.Pattern[str] | None) -> Value:
    if pattern is None:
        return call.gives(STR, NONE)
    # Alternatives that hold no group of their own skip none.
    plain = re.sub(r"\((?:\?:|\?P<\w+>|(?!\?))[^()]*\)", "()", _FLAT.sub("x", pattern.pattern))
    return call.gives(STR, NONE) if pattern.groups and _SKIPS_A_GROUP.search(plain) else call.gives(STR)


@model("group __getitem__", of="re.Match")
def _group(call: LibraryCall) -> Value:
    pattern = _pattern_of(call.value(0))
    if call.has_spread:
        raise NotModelled
    found = []
    for given in map(call.at, range(1, len(call.positional))):
        key = given.value.constant
        if pattern and key and key.value not in (*range(pattern.groups + 1), *pattern.groupindex):
            action, remedy = "asked for as a group, which the pattern lacks", "name a group of the pattern"
            return fail(call.m, given.value, given.site, action, exception="IndexError", remedy=remedy)
        found.append(call.gives(STR) if key == Const(0) else _group_text(call, pattern))
    return call.new_tuple(found) if len(found) > 1 else join_all(found or [call.gives(STR)])


@model("groups groupdict", of="re.Match")
def _groups(call: LibraryCall) -> Value:
    pattern = _pattern_of(call.value(0))
    text = _group_text(call, pattern)
    if (default := call.optional(1, "default")) and NONE in text.shapes:
        text = call.gives(STR).join(default)
    if call.short_name == "groups":
        return call.new(tuple, Items.of([text] * pattern.groups) if pattern else Items(None, text))
    entries = (
        Entries(dict.fromkeys(pattern.groupindex, text)) if pattern else Entries(rest_key=call.gives(STR), rest=text)
    )
    return call.new(dict, entries)


@model("start end span expand", of="re.Match")
def _place(call: LibraryCall) -> Value:
    found = call.gives(STR if call.short_name == "expand" else INT)
    return call.new_tuple([found, found]) if call.short_name == "span" else found
