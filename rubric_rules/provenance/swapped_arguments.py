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
from itertools import combinations

from contractcheck.advice import fit_crosswise
from contractcheck.english.labels import labels_of
from contractcheck.english.nouns import PARTICLES, has_direction, senses_of
from contractcheck.english.tasks import REVERSAL
from contractcheck.english.words import words_of
from contractcheck.grounding import verbs
from contractcheck.rule import Argument, Facts, Opaque, Outcome, Output, Parameter, Step, passed, rule, warned

# Each pair is compared, so a long call is read only so far.
_MOST_ARGUMENTS = 12
_SHORTEST_PREFIX = 3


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
        for first, second in combinations(judged_here[:_MOST_ARGUMENTS], 2):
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
    is_reversal = facts.wording and facts.wording.says(REVERSAL)
    if _is_given_as(facts, first, second.parameter) and _is_given_as(facts, second, first.parameter):
        return not is_reversal and fit_crosswise(first, second)
    mine, theirs = senses_of(first.parameter.name), senses_of(second.parameter.name)
    mine, theirs = mine - theirs, theirs - mine
    if not mine and not theirs:
        return False
    if is_reversal and any(map(has_direction, (first.parameter.name, second.parameter.name))):
        return False
    if (of_first := _senses_given(facts, first)) & mine or (of_second := _senses_given(facts, second)) & theirs:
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
    labels = labels_of(str(value.value), facts.task) if value and facts.task and len(name) > 1 else ()
    return bool(labels) and all(label[-len(name) :] == name for label in labels)


def _is_named_for(argument: Argument, parameter: Parameter) -> bool:
    """The parameter's own name; or its start, for a variable that holds a literal: `dest` for `destination`."""
    spelled, name = "".join(words_of(argument.spelled or "")), "".join(words_of(parameter.name))
    is_prefix = argument.value.constant is not None and name.startswith(spelled)
    return len(spelled) >= _SHORTEST_PREFIX and (spelled == name or is_prefix)


def _senses_given(facts: Facts, argument: Argument) -> frozenset[object]:
    """What the argument is called: by the program, by the tool that gave it, and by the task."""
    value = argument.value
    said = set(senses_of(argument.spelled or "")) if argument.is_variable or not value.provenance.has(Output) else set()
    if value.provenance.copied and value.provenance.has(Output):
        # A reply goes to the `from` of a message, so a field's direction says nothing.
        fields = [str(output.path[-1]) for output in value.provenance.of_kind(Output) if output.path]
        things = [
            word
            for output in value.provenance.of_kind(Output)
            if ... in output.path
            for word in verbs.objects_of(output.call.tool)
        ]
        said.update(sense for field in (*fields, *things) if not has_direction(field) for sense in senses_of(field))
    if value.constant and facts.task:
        labels = [label[-1] for label in labels_of(str(value.constant.value), facts.task)]
        said.update(sense for label in labels if label not in PARTICLES for sense in senses_of(label))
    return frozenset(said)
