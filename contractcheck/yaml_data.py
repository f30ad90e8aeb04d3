"""Reads and writes YAML of version 1.2, which OpenAPI prescribes: `no`, `13:40` and `2030-01-31` are text.

The data is built from the parser's events. PyYAML's own builder recurses in C, lets aliases multiply without bound,
and takes the last of a repeated key.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from contractcheck.errors import InputError
from contractcheck.files import MAX_NESTING, MAX_VALUES

MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_CHARACTERS = 50_000_000

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,99}))|[-+]?(?:[0-9]*+\.[0-9]++|[0-9]++(?=[eE]))(?:[eE][-+]?[0-9]++)?")
_TAKES_A_NUMBER = re.compile(r"(?:exclusiveM|m)(?:in|ax)\w*|multipleOf")
_OLD_WORDS = {"yes": True, "on": True, "no": False, "off": False}
_CORE_TAG = re.compile(r"!|tag:yaml\.org,2002:(?:str|int|float|bool|null|map|seq|timestamp)")
_MERGE = "<<"


@dataclass(slots=True)
class _Value:
    """A value, with its measures once every alias in it is written out."""

    data: Any
    anchor: str | None = None
    values: int = 1
    characters: int = 0
    depth: int = 0
    # In a mapping that is being read: the key that waits for its value.
    key: str | None = None


def parse_yaml(text: str, name: str) -> Any:
    if len(documents := parse_yaml_documents(text, name)) > 1:
        raise InputError(f"{name}: holds {len(documents)} YAML documents; keep one")
    return documents[0] if documents else None


def parse_yaml_documents(text: str, name: str, flags: re.Pattern[str] | None = None) -> list[Any]:
    """`flags` matches the keys that take no text, under which the booleans of YAML 1.1 can mean only one thing."""
    if text.count("\n") + text.count(",") > MAX_VALUES:
        raise InputError(f"{name}: holds more than the limit of {MAX_VALUES:,} values")
    try:
        return _Builder(flags).build(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.MarkedYAMLError as error:
        place = f"{name}:{mark.line + 1}:{mark.column + 1}" if (mark := error.problem_mark) else name
        if isinstance(error, _Refused):
            raise InputError(f"{place}: {error.problem}") from error
        raise InputError(
            f"{place}: not valid YAML: {error.problem}{_advice(text, mark.line if mark else 0)}"
        ) from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{name}: not valid YAML: it holds a control character") from error


def _advice(text: str, line: int) -> str:
    """The causes that cannot be seen on a screen. The parser may notice them a line late."""
    near = "\n".join(text.split("\n", line + 1)[max(line - 1, 0) : line + 1])
    if re.search(r"^ *\t", near, re.MULTILINE):
        return "; indent with spaces, not tabs"
    return "; replace the no-break space with a plain one" if "\xa0" in near else ""


class _Refused(yaml.MarkedYAMLError):
    def __init__(self, event: Any, problem: str) -> None:
        super().__init__(problem=problem, problem_mark=event.start_mark)


class _Builder:
    def __init__(self, flags: re.Pattern[str] | None) -> None:
        self._flags = flags
        self._open = [_Value([])]
        self._anchors: dict[str, _Value] = {}
        self._aliased = _Value(None)

    def build(self, events: Iterable[Any]) -> list[Any]:
        for count, event in enumerate(events):
            kind = type(event)
            if getattr(event, "tag", None) and not _CORE_TAG.fullmatch(event.tag):
                raise _Refused(event, f"the tag {event.tag!r} has no meaning in plain data")
            if kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self._open.append(_Value({} if kind is yaml.MappingStartEvent else [], event.anchor))
                self._check_depth(event, 0)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._close(event)
            elif kind is yaml.AliasEvent:
                self._alias(event)
            if count > MAX_VALUES:
                raise _Refused(event, f"holds more than the limit of {MAX_VALUES:,} values")
        return [document for document in self._open[0].data if document is not None]

    def _scalar(self, event: Any) -> None:
        parent, text = self._open[-1], event.value
        is_key = parent.key is None and type(parent.data) is dict
        is_text = is_key or (event.tag.endswith(("str", "!")) if event.tag else event.style)
        self._add(event, _Value(text if is_text else self._plain(text, parent.key or ""), event.anchor, 1, len(text)))

    def _plain(self, text: str, key: str) -> Any:
        # A leading `+` more often starts a phone number than a number.
        if (number := _NUMBER.fullmatch(text)) and (text[0] != "+" or _TAKES_A_NUMBER.fullmatch(key)):
            return int(text) if number[1] else float(text)
        if len(text) <= 3 and text.lower() in _OLD_WORDS and self._flags and self._flags.fullmatch(key):
            return _OLD_WORDS[text.lower()]
        return _WORDS.get(text, text)

    def _close(self, event: Any) -> None:
        value = self._open.pop()
        value.depth += 1
        if isinstance(value.data, dict) and _MERGE in value.data:
            merged = value.data.pop(_MERGE)
            for other in merged if isinstance(merged, list) else [merged]:
                if not isinstance(other, dict):
                    raise _Refused(event, f"`{_MERGE}` above this line merges something that is no mapping")
                value.data.update({key: part for key, part in other.items() if key not in value.data})
        self._add(event, value)

    def _alias(self, event: Any) -> None:
        if (value := self._anchors.get(event.anchor)) is None:
            raise _Refused(event, f"the alias `*{event.anchor}` has no anchor before it, or contains itself")
        self._aliased.values += value.values
        self._aliased.characters += value.characters
        if self._aliased.values > MAX_ALIASED_VALUES or self._aliased.characters > MAX_ALIASED_CHARACTERS:
            limit = f"{MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_CHARACTERS / 1e6:g} MB"
            raise _Refused(event, f"the YAML aliases expand to more than the limit of {limit}")
        self._check_depth(event, value.depth)
        self._add(event, value)

    def _check_depth(self, event: Any, below: int) -> None:
        if len(self._open) - 1 + below > MAX_NESTING:
            raise _Refused(event, f"the YAML is nested too deeply; the limit is {MAX_NESTING} levels")

    def _add(self, event: Any, value: _Value) -> None:
        parent = self._open[-1]
        parent.values += value.values
        parent.characters += value.characters
        if value.depth > parent.depth:
            parent.depth = value.depth
        if value.anchor:
            self._anchors[value.anchor] = value
        if type(parent.data) is list:
            parent.data.append(value.data)
        elif parent.key is None:
            if value.depth:
                raise _Refused(event, "a key must be text; put quotes around text that has `{` or `[`")
            parent.key = str(value.data)
        else:
            if (first := parent.data.setdefault(parent.key, value.data)) is not value.data and first != value.data:
                raise _Refused(event, f"the key {parent.key!r} is repeated; keep one")
            parent.key = None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# PyYAML writes version 1.1, where the text `1e3` needs no quotes.
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(f"(?:{_NUMBER.pattern})$"), None)


def as_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=116)
