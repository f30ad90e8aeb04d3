"""The parts of a rubric that can be checked against one concrete call, given the calls before it."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from contractcheck.checker import Checker
from contractcheck.english.words import counted, listing, names
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rubric.language import check_of, written_as
from contractcheck.rubric.patterns import Calls
from contractcheck.rubric.values import all_of, any_of, known
from contractcheck.rule import Rule
from contractcheck.shapes.fit import fit
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path, dotted
from contractcheck.shapes.shape import literal_text

# What has happened, by item and by whatever that tells apart.
Tally = Counter[tuple[str, Hashable]]


class Call(NamedTuple):
    tool: Tool
    arguments: Mapping[str, Any]

    def values_at(self, parameter: Parameter, path: Path) -> list[Any]:
        """None are there if it is left out."""
        values: list[Any] = [self.arguments]
        for step in (parameter.name, *[ANY_ELEMENT] * parameter.is_variadic, *path):
            values = [inner for value in values for inner in _inside(value, step)]
        return values

    def is_among(self, calls: Calls) -> bool | None:
        """None where only letter case, or the spelling of a date, may differ."""
        return any_of(
            all_of(any_of(map(wanted.accepts, self.values_at(name, path))) for name, path, wanted in pattern.arguments)
            for pattern in calls.by_tool.get(self.tool, ())
        )


def _inside(value: Any, step: Any) -> list[Any]:
    if isinstance(value, list | tuple | set | frozenset):
        return list(value) if step is ANY_ELEMENT else list(value)[step : step + 1] if isinstance(step, int) else []
    fields = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
    return list(fields.values()) if step == ANY_KEY else [fields[step]] if step in fields else []


class Limit:
    """One item. A call that may be one of those meant is checked against it."""

    # The settings that it enforces, and those that only demand something more.
    KEYS: frozenset[str] = frozenset()
    FURTHER_KEYS: frozenset[str] = frozenset()
    is_count = False

    def __init__(self, rule: Rule, keys: set[str]) -> None:
        self.id, self.text, self._check = rule.id, rule.item, check_of(rule)
        # Whether enforcing it leaves nothing of the item open.
        self.is_whole = keys <= self.KEYS

    @property
    def tools(self) -> list[Tool]:
        """Those whose calls it may refuse."""
        return list(self._check.calls.tools)

    @property
    def witnesses(self) -> list[Tool]:
        """The tools whose calls must all be seen, or it would refuse a call wrongly."""
        return []

    def objection(self, call: Call, tally: Tally) -> str | None:
        raise NotImplementedError

    def note_start(self, call: Call, tally: Tally) -> None:
        pass

    def note_return(self, call: Call, tally: Tally) -> None:
        pass


class _NeverCalls(Limit):
    def objection(self, call: Call, tally: Tally) -> str | None:
        return None if call.is_among(self._check.calls) is False else f"{self._check.calls} must not be called"


class _AtMost(Limit):
    """A call that raises counts, since it may have taken effect."""

    KEYS, FURTHER_KEYS, is_count = frozenset({"tool", "with", "at_most"}), frozenset({"at_least"}), True

    def objection(self, call: Call, tally: Tally) -> str | None:
        if call.is_among(self._check.calls) is False or tally[self.id, None] < (most := self._check.at_most):
            return None
        return f"the limit of {counted(most, 'such call')} is reached, so stop and report what is left undone"

    def note_start(self, call: Call, tally: Tally) -> None:
        tally[self.id, None] += call.is_among(self._check.calls) is not False


class _Argument(Limit):
    KEYS = frozenset({"tool", "with", "parameter", "schema", "equals", "one_of"})
    FURTHER_KEYS = frozenset({"from", "not_from", "never_from", "uses", "directly", "chosen_by"})

    def objection(self, call: Call, tally: Tally) -> str | None:
        if call.tool not in self._check.parameters or call.is_among(self._check.calls) is False:
            return None
        parameter, path = self._check.parameters[call.tool]
        what, values, choices = (
            f"`{parameter.name}{dotted(path)}`",
            call.values_at(parameter, path),
            self._check.choices,
        )
        for value in values:
            if choices and not any(choice.accepts(value) for choice in choices):
                return f"{what} is `{literal_text(value)}`, not {listing(map(str, choices), 'or')}"
            if self._check.schema and (fault := self._misfit(value, None if path else parameter)):
                return f"{what} is `{literal_text(value)}`, {fault}"
        return f"{what} is left out, and must be {listing(map(str, choices), 'or')}" if choices and not values else None

    def _misfit(self, value: Any, parameter: Parameter | None) -> str | None:
        try:
            value = json.loads(json.dumps(value, allow_nan=False, default=_plain))
        except (TypeError, ValueError, RecursionError):
            return "which cannot be checked against the rule; pass a plain value"
        if not (found := fit(known(value), self._check.schema)).holds:
            return (
                f"not {found.expected}" if found.fails else f"which cannot be checked against the rule: {found.reason}"
            )
        # A bound says nothing of a text, yet the tool may read "500" as a number.
        kinds = {shape.python_type for shape in parameter.schema.shapes} if parameter else {None}
        is_bounded = any(map(self._check.schema.values_of, _BOUNDS))
        return "which is text; pass a number" if isinstance(value, str) and is_bounded and str not in kinds else None


class _Order(Limit):
    """The first call must have returned."""

    KEYS = frozenset({"first", "then", "same"})

    @property
    def tools(self) -> list[Tool]:
        return list(self._check.then.tools)

    @property
    def witnesses(self) -> list[Tool]:
        return list(self._check.first.tools)

    def _about(self, call: Call) -> dict[str, list[Any]]:
        same = self._check.same.items()
        return {name: call.values_at(*places[call.tool]) for name, places in same if call.tool in places}

    def objection(self, call: Call, tally: Tally) -> str | None:
        if call.is_among(self._check.then) is False or tally[self.id, _key(about := self._about(call))]:
            return None
        same = names(f"{name}={literal_text(value)}" for name, values in about.items() for value in values)
        return f"call {self._check.first}{' with ' * bool(same)}{same} first"

    def note_return(self, call: Call, tally: Tally) -> None:
        if call.is_among(self._check.first):
            # Each later tool is checked against those of the names that it takes.
            about = self._about(call)
            for tool in self.tools:
                own = {name: values for name, values in about.items() if tool in self._check.same[name]}
                tally[self.id, _key(own)] = 1


_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_KINDS: dict[str, type[Limit]] = {"never_calls": _NeverCalls, "calls": _AtMost, "argument": _Argument, "order": _Order}


def limits_of(checker: Checker) -> Iterator[Limit]:
    for rule in checker.options.rules_with(None):
        for name, settings in written[0]["check"].items() if (written := written_as(rule)) else ():
            kind, keys = _KINDS.get(name), set(settings) if isinstance(settings, Mapping) else set()
            # Any other setting may narrow which calls the item is about.
            if kind and keys <= kind.KEYS | kind.FURTHER_KEYS and (kind is not _AtMost or "at_most" in keys):
                yield kind(rule, keys)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, set | frozenset) else vars(value)


def _key(value: Any) -> str:
    """Equal for equal values, of which a list or a dict may be one; `1` and `1.0` are equal."""
    try:
        return json.dumps(json.loads(json.dumps(value, default=repr), parse_float=_number), sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        return repr(value)


def _number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number
