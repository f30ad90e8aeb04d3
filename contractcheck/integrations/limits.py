"""The parts of a rubric that can be held against one concrete call, given the calls before it."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple, NewType

from contractcheck.checker import Checker
from contractcheck.english.words import counted, names
from contractcheck.registry.contracts import parse_path
from contractcheck.registry.tool import Tool
from contractcheck.rubric.language import written_as
from contractcheck.rubric.references import References
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY
from contractcheck.shapes.shape import literal_text
from contractcheck.shapes.validation import Undecidable, validator_for, violation

# A tool's name with arguments, or a matcher in place of a value.
_PATTERN = re.compile(r'\w\(\s*\w+\s*=|\{"\$(?:contains|like|date|any)"')
# What has happened, by item and whatever that tells apart.
Tally = NewType("Tally", Counter[tuple[str, Hashable]])


class Call(NamedTuple):
    tool: Tool
    arguments: Mapping[str, Any]

    def values_at(self, place: str) -> list[Any]:
        """Of a parameter, or of a path into one. None are there if it is left out."""
        values: list[Any] = [self.arguments]
        for step in (place,) if place in self.arguments else parse_path(place) or (place,):
            values = [inner for value in values for inner in _inside(value, step)]
        return values


def _inside(value: Any, step: Any) -> list[Any]:
    if isinstance(value, list | tuple | set | frozenset):
        return list(value) if step is ANY_ELEMENT else list(value)[step : step + 1] if isinstance(step, int) else []
    fields = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
    return list(fields.values()) if step == ANY_KEY else [fields[step]] if step in fields else []


class Limit:
    """One item. It is `whole` if enforcing it leaves nothing of the item open."""

    # The settings that it enforces, and those that only demand something more.
    KEYS: frozenset[str] = frozenset()
    FURTHER_KEYS: frozenset[str] = frozenset()
    is_count = False

    def __init__(self, item: Mapping[str, Any], settings: Any, references: References) -> None:
        self.id: str = item["id"]
        self.text: str = item["text"]
        self.is_whole = not isinstance(settings, Mapping) or settings.keys() <= self.KEYS
        self.tools: list[Tool] = []
        # The tools whose calls must all be seen, or it would refuse a call wrongly.
        self.witnesses: list[Tool] = []
        self._read(settings, references)

    def _read(self, settings: Any, references: References) -> None:
        raise NotImplementedError

    def objection(self, call: Call, tally: Tally) -> str | None:
        raise NotImplementedError

    def note_start(self, call: Call, tally: Tally) -> None:
        pass

    def note_return(self, call: Call, tally: Tally) -> None:
        pass


class _NeverCalls(Limit):
    def _read(self, settings: Any, references: References) -> None:
        self.tools = references.tools(settings)

    def objection(self, call: Call, tally: Tally) -> str | None:
        return "this tool must not be called" if call.tool in self.tools else None


class _AtMost(Limit):
    """A call that raises counts, since it may have taken effect."""

    KEYS, FURTHER_KEYS, is_count = frozenset({"tool", "with", "at_most"}), frozenset({"at_least", "for_each"}), True

    def _read(self, settings: Any, references: References) -> None:
        self._most, self._wanted = settings.get("at_most"), settings.get("with", {})
        self.tools = references.tools(settings["tool"]) if self._most is not None else []

    def _matches(self, call: Call) -> bool:
        return call.tool in self.tools and all(
            _key(value, fold=True) in [_key(each, fold=True) for each in call.values_at(name)]
            for name, value in self._wanted.items()
        )

    def objection(self, call: Call, tally: Tally) -> str | None:
        if self._matches(call) and tally[self.id, None] >= self._most:
            return f"the limit of {counted(self._most, 'such call')} is reached, so stop and report what is left undone"
        return None

    def note_start(self, call: Call, tally: Tally) -> None:
        tally[self.id, None] += self._matches(call)


class _Argument(Limit):
    KEYS = frozenset({"tool", "parameter", "schema", "equals", "one_of"})
    FURTHER_KEYS = frozenset({"from", "not_from", "never_from", "uses", "directly"})

    def _read(self, settings: Any, references: References) -> None:
        self._place: str = settings["parameter"]
        self._choices = [settings["equals"]] if "equals" in settings else settings.get("one_of")
        self._schema = settings.get("schema")
        self.tools = references.tools(settings["tool"]) if self._choices or self._schema is not None else []

    def objection(self, call: Call, tally: Tally) -> str | None:
        if call.tool not in self.tools:
            return None
        values = call.values_at(self._place)
        if self._choices and not values:
            return f"`{self._place}` is left out, and must be {names(map(literal_text, self._choices), 'or')}"
        faults = ((value, fault) for value in values if (fault := self._fault(call.tool, value)))
        return next((f"`{self._place}` is `{literal_text(value)}`, {fault}" for value, fault in faults), None)

    def _fault(self, tool: Tool, value: Any) -> str | None:
        if self._choices and _key(value) not in map(_key, self._choices):
            return f"not {names(map(literal_text, self._choices), 'or')}"
        if self._schema is None:
            return None
        try:
            plain = json.loads(json.dumps(value, allow_nan=False, default=_plain))
            error = violation(validator_for(self._schema), plain, self._schema, formats=True)
        except (TypeError, ValueError, RecursionError, Undecidable):
            return "which cannot be held against the rule; pass a plain value"
        if error:
            return f"which breaks `{error.validator}: {literal_text(error.validator_value)}`"
        # A bound says nothing of a text, yet the tool may read "500" as a number.
        parameter = tool.by_keyword.get(self._place)
        kinds = {shape.python_type for shape in parameter.schema.shapes} if parameter else {None}
        if isinstance(plain, str) and kinds & {int, float} and not kinds & {str, None}:
            return "which is text; pass a number"
        return None


class _Order(Limit):
    """The first call must have returned."""

    KEYS = frozenset({"first", "then", "same"})

    def _read(self, settings: Any, references: References) -> None:
        self.witnesses, self.tools = references.tools(settings["first"]), references.tools(settings["then"])
        same = settings.get("same", [])
        self._same: list[str] = [same] if isinstance(same, str) else same

    def _identity(self, call: Call) -> str:
        return _key([call.values_at(each) for each in self._same])

    def objection(self, call: Call, tally: Tally) -> str | None:
        if call.tool not in self.tools or tally[self.id, self._identity(call)]:
            return None
        same = [f"{each}={literal_text(value)}" for each in self._same for value in call.values_at(each)]
        first = names((each.python_name for each in self.witnesses), "or")
        return f"call {first}{' with ' * bool(same)}{names(same)} first"

    def note_return(self, call: Call, tally: Tally) -> None:
        if call.tool in self.witnesses:
            tally[self.id, self._identity(call)] = 1


_KINDS: dict[str, type[Limit]] = {"never_calls": _NeverCalls, "calls": _AtMost, "argument": _Argument, "order": _Order}


def limits_of(checker: Checker) -> list[Limit]:
    written = filter(None, map(written_as, checker.options.rules_with(None)))
    return [limit for item, references in written for limit in _limits(item, references) if limit.tools]


def _limits(item: Mapping[str, Any], references: References) -> Iterator[Limit]:
    for name, settings in item["check"].items():
        kind = _KINDS.get(name)
        # Any other setting may narrow which calls the item is about.
        if kind and (not isinstance(settings, Mapping) or settings.keys() <= kind.KEYS | kind.FURTHER_KEYS):
            is_per_element = references.version > 1 and isinstance(settings, Mapping) and "for_each" in settings
            if not is_per_element and not _PATTERN.search(json.dumps(settings, default=str)):
                yield kind(item, settings, references)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, set | frozenset) else vars(value)


def _key(value: Any, fold: bool = False) -> str:
    """Equal for equal values, of which a list or a dict may be one; `1` and `1.0` are equal."""
    try:
        text = json.dumps(json.loads(json.dumps(value, default=repr), parse_float=_number), sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        text = repr(value)
    return text.casefold() if fold else text


def _number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number
