"""Two arguments stand in each other's place.

Why it matters: where their types agree, the call succeeds and does the opposite of what was meant.
Stays quiet: unless the arguments' own names, or the words before them in the task, each point at the other's
parameter; and when the task speaks of going back or reversing.

Caught:
```py
# task: Move 20 of credit from C-7 to C-9.
transfer_credit("C-9", "C-7", 20)  # warn: [swapped-arguments] "`from_customer`"
```

Quiet:
```py
# task: I moved 20 of credit from C-7 to C-9 by mistake. Transfer it back.
transfer_credit("C-9", "C-7", 20)
```
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from contractcheck.advice import fit_crosswise
from contractcheck.english.words import stems_of, words_of
from contractcheck.grounding import verbs
from contractcheck.rule import Argument, Facts, Opaque, Outcome, Output, Parameter, Step, passed, rule, warned

_SIDES = (
    stems_of("from source src origin sender base in input old departure depart"),
    stems_of("to destination dest dst target receiver recipient out output new arrival arrive into"),
)
_SHORT_FORMS = {
    "pw": "password",
    "pwd": "password",
    "passwd": "password",
    "user": "usernam",
    "qty": "quantity",
    "msg": "messag",
    "lat": "latitud",
    "lon": "longitud",
    "lng": "longitud",
    "temp": "temperatur",
    "desc": "description",
}
_SAME_THING = (stems_of("message text body content"), stems_of("amount quantity count shares"))
_REVERSAL = "back return reverse undo swap reply round opposite versa inverse"


@rule("swapped-arguments", category="provenance", item="No two arguments stand in each other's place.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.reached_calls:
        if len(call.arguments) < 2:
            continue
        judged_here = [
            each
            for each in call.arguments
            if each.fit and not each.fit.fails and each.parameter and each.parameter.takes_keyword
        ]
        for first, second in combinations(judged_here[:12], 2):
            if not _are_swapped(facts, first, second):
                yield passed()
                continue
            assert first.parameter and second.parameter
            message = f"`{first.parameter.name}` and `{second.parameter.name}` of `{call.name}` seem to be swapped"
            after = [Step(second.site, f"passed as `{second.parameter.name}`")]
            yield warned(
                first,
                message,
                help="swap them, and pass both by keyword",
                label=f"passed as `{first.parameter.name}`",
                after=after,
                notes=[f"the signature is `{call.tool.signature}`"],
            )
            break


def _are_swapped(facts: Facts, first: Argument, second: Argument) -> bool:
    assert first.parameter and second.parameter
    if first.value.provenance.has(Opaque) or second.value.provenance.has(Opaque):
        return False
    if _is_given_as(facts, first, second.parameter) and _is_given_as(facts, second, first.parameter):
        return not (facts.wording and facts.wording.says(_REVERSAL)) and fit_crosswise(first, second)
    mine, theirs = _meaning(first.parameter.name), _meaning(second.parameter.name)
    mine, theirs = mine - theirs, theirs - mine
    if not mine and not theirs:
        return False
    if facts.wording and facts.wording.says(_REVERSAL):
        mine, theirs = mine - {0, 1}, theirs - {0, 1}
        if any(_meaning(each.name) & {0, 1} for each in (first.parameter, second.parameter)):
            return False
    if (of_first := _clues(facts, first)) & mine or (of_second := _clues(facts, second)) & theirs:
        return False
    crossed = [bool(of_first & theirs), bool(of_second & mine)]
    if not any(crossed):
        return False
    by_position = first.keyword is None and second.keyword is None
    is_exact = _is_named_for(first, second.parameter) or _is_named_for(second, first.parameter)
    if not (all(crossed) or (by_position and is_exact)):
        return False
    return fit_crosswise(first, second)


def _is_given_as(facts: Facts, argument: Argument, parameter: Parameter) -> bool:
    """Whether the task gives the value only ever right after the parameter's whole name, of several words."""
    value, name = argument.value.constant, words_of(parameter.name)
    labels = facts.wording.labels_of(value.value) if value and facts.wording and len(name) > 1 else ()
    return bool(labels) and all(label[-len(name) :] == name for label in labels)


def _is_named_for(argument: Argument, parameter: Parameter) -> bool:
    """The parameter's own name; or its start, for a variable that holds a literal: `dest` for `destination`."""
    spelled, name = "".join(words_of(argument.spelled or "")), "".join(words_of(parameter.name))
    return len(spelled) > 2 and (spelled == name or (argument.value.constant is not None and name.startswith(spelled)))


@lru_cache(maxsize=4096)
def _meaning(name: str) -> frozenset[object]:
    """A name's stems, with the side of a transfer that it names, and the things that it is a word for."""
    stems = {_SHORT_FORMS.get(each, each) for each in stems_of(name) if len(each) > 1}
    sides = {side for side, words in enumerate(_SIDES) if stems & words}
    return frozenset({*stems, *sides, *(group for group in _SAME_THING if stems & group)})


def _clues(facts: Facts, argument: Argument) -> frozenset[object]:
    """What the argument is called: by the program, by the tool that gave it, and by the task."""
    value = argument.value
    said = set(_meaning(argument.spelled or "")) if argument.is_variable or not value.provenance.has(Output) else set()
    if value.provenance.copied and value.provenance.has(Output):
        # A reply goes to the `from` of a message, so a field's side says nothing.
        fields = [str(output.path[-1]) for output in value.provenance.of_kind(Output) if output.path]
        things = [
            word
            for output in value.provenance.of_kind(Output)
            if ... in output.path
            for word in verbs.objects_of(output.call.tool)
        ]
        said.update(clue for field in (*fields, *things) for clue in _meaning(field) if not _meaning(field) & {0, 1})
    if value.constant and facts.wording:
        labels = [
            label[-1] for label in facts.wording.labels_of(value.constant.value) if label[-1] not in ("in", "out")
        ]
        said.update(clue for label in labels for clue in _meaning(label))
    return frozenset(said)
