"""An argument is missing, or is given, against a condition that its description or contract puts on the others.

Why it matters: the tool refuses the call, or ignores an argument that the program relies on.
Stays quiet: when the value that the condition tests is not known, and on an argument that is `None`, `False` or its
default. A condition that was read from a description gives a warning, a declared one an error.

Caught:
```py
# registry: studio.json
export_take("T-1", "mp3")  # warn: [conflicting-arguments] "needs `bitrate`"
export_take("T-2", "wav", bitrate=192)  # warn: [conflicting-arguments] "only when `codec` is `mp3`"
export_take("T-3", "wav", fade=2, loop=True)  # warn: [conflicting-arguments] "`fade`"
```

Quiet:
```py
# registry: studio.json
export_take("T-1", "mp3", bitrate=192)
export_take("T-2", "wav", fade=2, loop=False)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.advice import PARAMETERS, Clause
from contractcheck.english.words import listing, names
from contractcheck.rule import Facts, Outcome, ToolCall, passed, rule

_KEYS = ("only_when", "required_when", "required_unless", "excludes")


@rule(
    "conflicting-arguments",
    category="call",
    item="Arguments are given together as their conditions say.",
    needs="calls_with_clauses",
)
def check(facts: Facts) -> Iterator[Outcome]:
    reported: set[frozenset[object]] = set()
    for call, clause in facts.clauses(PARAMETERS, _KEYS):
        if not call.is_valid:
            continue
        faults = (None,) if call.open_reason else _faults(call, clause)
        if False in faults:
            yield passed()
        elif None in faults:
            yield from advice.left_open(
                clause, call, f"whether `{call.name}` may or must get `{clause.subject}` is not known"
            )
        elif (pair := frozenset([call, clause.subject, *clause.listed])) not in reported:
            reported.add(pair)
            message, help = _wording(call, clause)
            yield advice.broken(clause, advice.argument_for(call, clause.subject) or call, message, help=help)


def _faults(call: ToolCall, clause: Clause) -> tuple[bool | None, ...]:
    """The clause is broken if all of these hold."""
    own = _is_given(call, clause.subject)
    match clause.key:
        case "only_when":
            return own, _some([_negated(_is_among(call, name, values)) for name, values in clause.value.items()])
        case "excludes":
            return own, _some([_is_given(call, name) for name in clause.listed])
        case "required_when":
            return _is_absent(call, clause.subject), *(_is_among(call, *test) for test in clause.value.items())
    return tuple(_is_absent(call, name) for name in (clause.subject, *clause.listed))


def _wording(call: ToolCall, clause: Clause) -> tuple[str, str]:
    own = f"`{clause.subject}`"
    if clause.key == "excludes":
        return f"`{call.name}` does not take {own} together with {names(clause.listed, 'or')}", "pass only one of them"
    if clause.key == "required_unless":
        return f"`{call.name}` needs {names([clause.subject, *clause.listed], 'or')}", "pass one of them"
    condition = listing(f"`{name}` is {names(values, 'or')}" for name, values in clause.value.items())
    if clause.key == "required_when":
        return f"`{call.name}` needs {own} when {condition}", f"pass {own}"
    return f"`{call.name}` takes {own} only when {condition}", f"leave {own} out, or change {names(clause.listed)}"


def _is_absent(call: ToolCall, name: str) -> bool:
    argument = advice.argument_for(call, name)
    if argument is None:
        return not any(each is not None for each in _defaults(call, name))
    return advice.constants_of(argument.value) == [None]


def _is_given(call: ToolCall, name: str) -> bool | None:
    """Whether it is set to something that has an effect."""
    if (argument := advice.argument_for(call, name)) is None:
        return False
    idle = (None, False, "", *_defaults(call, name))
    if constants := advice.constants_of(argument.value):
        return _agreed([each not in idle for each in constants])
    return None if any(shape.python_type in (None, type(None), bool) for shape in argument.value.shapes) else True


def _is_among(call: ToolCall, name: str, values: list[object]) -> bool | None:
    argument = advice.argument_for(call, name)
    given = advice.constants_of(argument.value) if argument else _defaults(call, name)
    return _agreed([each in values for each in given])


def _defaults(call: ToolCall, name: str) -> list[object]:
    return [value for each in call.tool.parameters if each.name == name for value in each.schema.values_of("default")]


def _agreed(verdicts: list[bool]) -> bool | None:
    return verdicts[0] if len(set(verdicts)) == 1 else None


def _negated(verdict: bool | None) -> bool | None:
    return None if verdict is None else not verdict


def _some(verdicts: list[bool | None]) -> bool | None:
    return True if True in verdicts else None if None in verdicts else False
