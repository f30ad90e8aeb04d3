"""Writes shapes as Python annotations, with a TypedDict for each record."""

import builtins
import json
import keyword
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Set
from itertools import chain, count
from typing import NamedTuple

from contractcheck.english.words import shortened, words_of
from contractcheck.shapes.schema import Schema, Variant
from contractcheck.shapes.shape import Array, Const, Record, Scalar, Shape, Slot

MOST_DEPTH = 40

_MODULES = {
    **dict.fromkeys(("Any", "Literal", "NotRequired", "TypedDict"), "typing"),
    **dict.fromkeys("str int float bool bytes list tuple set dict staticmethod".split(), "builtins"),
}
_NAME = re.compile(r"[^\W\d]\w*")
_STRING = re.compile(r'"(?:\\.|[^"\\])*"')

Hint = tuple[str, ...]


class _Field(NamedTuple):
    key: str
    annotation: str
    required: bool
    note: str


class Types:
    """The definitions and imports that the annotations of one module need."""

    def __init__(self, tool_names: Collection[str]) -> None:
        self.definitions: list[str] = []
        self._shadowed = tool_names
        self._taken = {*tool_names, *_MODULES, *dir(builtins)}
        self._used: set[str] = set()
        self._by_record: dict[Hashable, str] = {}
        self._by_body: dict[Hashable, str] = {}
        self._recursive: set[str] = set()
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
        self._has_open_records = False

    @property
    def imports(self) -> list[str]:
        sources = {name: _MODULES[name] for name in sorted(self._used)}
        lines = sorted({f"import {module}" for name, module in sources.items() if name in self._shadowed})
        if self._has_open_records:
            sources["TypedDict"] = "typing_extensions"
        for module in ("typing", "typing_extensions"):
            if plain := [name for name in sources if sources[name] == module and name not in self._shadowed]:
                lines.append(f"from {module} import {', '.join(plain)}")
        return lines

    def standard(self, name: str) -> str:
        """A tool may well be named `list`."""
        self._used.add(name)
        return f"{_MODULES[name]}.{name}" if name in self._shadowed else name

    def annotation(self, slot: Slot | None, hint: Hint, outer: tuple[Hashable, ...] = ()) -> str:
        """`hint` names a record that the schema gives no name: its last part if that is free, else all of it."""
        if slot is None or len(outer) > MOST_DEPTH:
            return self.standard("Any")
        literals, others = [], []
        for shape, title in _titled_shapes(slot):
            if isinstance(shape, Const) and type(shape.value) in (str, int, bool):
                literals.append(literal(shape.value))
            elif (text := self._shape(shape, (title,) if title else hint, outer)) is None:
                return self.standard("Any")
            else:
                others.append(text)
        parts = [f"{self.standard('Literal')}[{', '.join(dict.fromkeys(literals))}]"] if literals else []
        return " | ".join(sorted(dict.fromkeys([*parts, *others]), key="None".__eq__)) or self.standard("Any")

    def _shape(self, shape: Shape, hint: Hint, outer: tuple[Hashable, ...]) -> str | None:
        if isinstance(shape, Record) and (shape.fields or shape.class_name):
            return self._record(shape, hint, outer)
        if shape in outer:  # Only a TypedDict has a name by which to refer to itself.
            return None
        inside = (*outer, shape)
        match shape:
            case Record(rest=rest, keys=keys):
                key = self.annotation(keys, (*hint, "key"), inside) if keys else self.standard("str")
                return f"{self.standard('dict')}[{key}, {self.annotation(rest, _singular(hint), inside)}]"
            case Array():
                return self._array(shape, _singular(hint), inside)
            case Const(value=None):
                return "None"
            case Const() | Scalar() if (name := shape.python_type.__name__) in _MODULES:
                return self.standard(name)
        return None

    def _array(self, array: Array, hint: Hint, inside: tuple[Hashable, ...]) -> str:
        parts = [self.annotation(slot, hint, inside) for slot in (*array.prefix, array.rest) if slot]
        if array.cls is tuple and array.prefix and not array.rest:
            return f"{self.standard('tuple')}[{', '.join(parts)}]"
        # A list has no type for each position, and a union would make every use of an element an error.
        element = parts[0] if len(set(parts)) == 1 else self.standard("Any")
        return f"{self.standard(array.cls.__name__)}[{element}{', ...' if array.cls is tuple else ''}]"

    def _record(self, record: Record, hint: Hint, outer: tuple[Hashable, ...]) -> str:
        identity: tuple[object, ...] = (tuple(record.fields.items()), record.required, record.rest, record.class_name)
        if name := self._by_record.get(identity):
            self._recursive |= {name} if identity in outer else set()
            return name
        name = self._by_record[identity] = self._new_name((record.class_name,) if record.class_name else hint)
        inside = (*outer, identity)
        fields = tuple(
            _Field(str(key), self.annotation(slot, (name, str(key)), inside), key in record.required, note_on(slot))
            for key, slot in record.fields.items()
        )
        rest = self.annotation(record.rest, (name, "value"), inside) if record.rest else None
        body = (fields, rest, record.class_name, record.methods)
        if body in self._by_body and name not in self._recursive:
            self._taken.discard(name)
            name = self._by_record[identity] = self._by_body[body]
        else:
            self._by_body[body] = name
            lines = (
                self._class(name, fields, rest, record.methods)
                if record.class_name
                else self._typed_dict(name, fields, rest)
            )
            self.definitions.append("\n".join(lines))
        return name

    def _class(self, name: str, fields: tuple[_Field, ...], rest: str | None, methods: Set[str]) -> Iterator[str]:
        anything = self.standard("Any")
        members = [f"{each.key}: {each.annotation}{_comment(each.note)}" for each in fields if _is_attribute(each.key)]
        members += [
            f"def {each}(self, *args: {anything}, **kwargs: {anything}) -> {anything}: ..."
            for each in sorted(methods)
            if _is_attribute(each)
        ]
        if rest:
            members.append(f"def __getattr__(self, name: {self.standard('str')}) -> {rest}: ...")
        yield f"class {name}:"
        yield from (f"    {member}" for member in members or ["..."])

    def _typed_dict(self, name: str, fields: tuple[_Field, ...], rest: str | None) -> Iterator[str]:
        # In a class, a field named `list` would hide the type of that name.
        mentioned = {word for each in fields for word in _NAME.findall(_STRING.sub("", each.annotation))}
        is_class = all(_is_attribute(each.key) and each.key not in mentioned for each in fields)
        base = self.standard("TypedDict")
        self._has_open_records |= rest is not None
        # mypy does not know this keyword of PEP 728 yet, and takes such a record to be closed.
        extra, excuse = (
            (f", extra_items={rest}", f"  # type: ignore[{'call-arg' if is_class else 'misc'}]") if rest else ("", "")
        )
        yield (f"class {name}({base}{extra}):" if is_class else f'{name} = {base}("{name}", {{') + excuse
        for each in fields:
            text = each.annotation if each.required else f"{self.standard('NotRequired')}[{each.annotation}]"
            yield (f"    {each.key}: {text}" if is_class else f"    {literal(each.key)}: {text},") + _comment(each.note)
        if not is_class:
            yield f"}}{extra})"

    def _new_name(self, hint: Hint) -> str:
        short, stem = _class_name(hint[-1]), _class_name(" ".join(hint))
        candidates = chain([short, stem], (f"{stem}{number}" for number in self._numbers[stem]))
        name = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(name)
        return name


def note_on(slot: Slot) -> str:
    """What the schema says of a value and an annotation cannot, on one line."""
    if not isinstance(slot, Schema):
        return ""
    limits = [
        f"{key}: {value}"
        for key in ("format", "pattern", "minimum", "maximum")
        for value in dict.fromkeys(map(str, slot.values_of(key)))
    ]
    return " ".join(f"{slot.description} {f'''({', '.join(limits)})''' if limits else ''}".split())


def literal(value: object) -> str:
    return f'"{escaped(json.dumps(value, ensure_ascii=False)[1:-1])}"' if isinstance(value, str) else repr(value)


def escaped(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def _comment(note: str) -> str:
    """A type checker would obey a comment that starts with `type:` or its own name."""
    text = re.sub(r"\b(type|mypy|pyright|ty)\s*:", r"\1 -", shortened(escaped(note), 200))
    return f"  # {text}" if text else ""


def _class_name(text: str) -> str:
    name = "".join(word.capitalize() for word in words_of(text)[-6:] if f"x{word}".isidentifier())
    return name if name.isidentifier() else f"Record{name}"


def _singular(hint: Hint) -> Hint:
    """An element of `orders` is an `order`."""
    one = re.sub(r"(?<=\w\w[^isu])s$", "", re.sub(r"(?<=\w\w)ies$", "y", re.sub(r"(?<=ss|ch|sh)es$", "", hint[-1])))
    return (*hint[:-1], one if one != hint[-1] else f"{one} item")


def _is_attribute(key: str) -> bool:
    return key.isascii() and key.isidentifier() and not keyword.iskeyword(key) and not key.startswith("__")


def _titled_shapes(slot: Slot) -> Iterator[tuple[Shape, str]]:
    if not isinstance(slot, Schema):
        yield from ((shape, "") for shape in slot.shapes)
        return
    for variant in slot.variants:
        yield from ((shape, _title(variant)) for shape in slot.shapes_of(variant))


def _title(variant: Variant) -> str:
    references = [node["$ref"].rpartition("/")[2] for node in variant if "/" in node.get("$ref", "")]
    titles = [node["title"] for node in variant if isinstance(node.get("title"), str)]
    return next(iter([*references, *titles]), "")
