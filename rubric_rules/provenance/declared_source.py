"""An argument is not of the kind, or not from the place, that the registry's contracts declare.

Why it matters: an id of the wrong thing finds nothing, or changes the wrong thing. A declared contract gives an error.
One that was inferred gives a warning, and only for an id of another kind or for a text that is made up.
Stays quiet: where there is no contract. A value that passed through unmodelled code leaves the item undecided, and
a literal counts as a tool's output once an earlier step has called that tool and printed it. Two arguments that
meet each other's contracts are one finding, a swap.

Caught:
```py
# registry: clinic.json
patient = find_patient("Ada")
cancel_visit(patient["id"])  # fail: [declared-source] "patient-id"
book_visit(patient["id"], "S-12")  # fail: [declared-source] "free_slots"
```
```py
# registry: studio.json
open_studio()
print(get_take(book_room("loft", "2031-05-02 09:00", "2031-05-02 10:00")["id"]))  # warn: [declared-source] "room-id"
```

Quiet:
```py
# registry: clinic.json
visit = book_visit(find_patient("Ada")["id"], free_slots()[0]["id"])
cancel_visit(visit["id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.advice import PARAMETERS, Clause, contracts, dotted, fit_crosswise, producer_of, swap
from contractcheck.english.value_kinds import kind_named, looks_generated
from contractcheck.english.words import names
from contractcheck.grounding.evidence import Ground
from contractcheck.rule import (
    Argument,
    Facts,
    Opaque,
    Outcome,
    Output,
    ProgramLiteral,
    Snapshot,
    Step,
    ToolCall,
    failed,
    passed,
    rule,
    undecided,
)


@rule(
    "declared-source",
    category="provenance",
    item="Arguments are of the kinds, and from the places, that the contracts declare.",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call in [each for each in facts.reached_calls if each.tool.contract.parameters]:
        judged = [each for each in call.arguments if each.fit and not each.fit.fails]
        outcomes = {each: list(_judge_as(facts, call, each, each.value)) for each in judged}
        wrong = [each for each in judged if any(outcome.strength == "error" for outcome in outcomes[each])]
        pairs = ((each, other) for each in wrong for other in judged if _are_swapped(facts, call, each, other))
        if pair := next(pairs, None):
            first, second = pair
            error = next(outcome for outcome in outcomes.pop(first) if outcome.strength == "error")
            del outcomes[second]
            message = f"`{first.name}` and `{second.name}` of `{call.name}` are swapped: {error.message}"
            after = [Step(second.site, f"passed as `{second.name}`")]
            yield failed(
                first, message, help=swap(call, first, second), label=error.label, before=error.before, after=after
            )
        yield from (outcome for each in outcomes.values() for outcome in each)
    for call, clause in facts.clauses(PARAMETERS, ("kind", "from")):
        for _, value in () if clause.basis.is_declared else advice.values_for(call, clause):
            yield from _judge_unconfirmed(facts, f"`{clause.subject}` of `{call.name}`", clause, value)


def _judge_unconfirmed(facts: Facts, place: str, clause: Clause, value: Snapshot) -> Iterator[Outcome]:
    """Prose names one source of many, so any tool's output will do."""
    if clause.key == "kind":
        given = advice.said_of(facts, value, "kind")
        # Kinds that were named apart, one by a person and one by a reader, may be one kind.
        if given and given.value != clause.value and given.basis.origin is clause.basis.origin:
            message = f"{place} takes a `{clause.value}`, but `{value.label}` is a `{given.value}`"
            yield advice.broken(clause, value, message, help=f"pass a `{clause.value}`", before=value.trail)
    elif value.constant and isinstance(text := value.constant.value, str):
        tools = [each for each in clause.listed if each != contracts.FROM_TASK]
        # What looks like an id is `ungrounded-identifier`'s to find.
        is_id = kind_named(str(clause.path[-1])) or looks_generated(text)
        if text and tools and not is_id and facts.evidence.source_of(text) is Ground.NOWHERE:
            message = f"{place} should come from {names(tools, 'or')}, but `{value.label}` is made up"
            yield advice.broken(clause, value, message, help=f"take it from {names(tools, 'or')}")


def _judge_as(facts: Facts, call: ToolCall, argument: Argument, given: Snapshot) -> Iterator[Outcome]:
    """What the contracts say of `given`, in the place of the argument."""
    assert argument.parameter
    for path, contract in call.tool.contract.parameters.items():
        for value in advice.values_at(given, path[1:]) if path[0] == argument.parameter.name else ():
            yield _judge(facts, f"`{dotted(path).lstrip('.')}` of `{call.name}`", contract, value)


def _are_swapped(facts: Facts, call: ToolCall, first: Argument, second: Argument) -> bool:
    """Each is just what the other's contract asks for, if there is one."""
    if first is second or not fit_crosswise(first, second):
        return False
    there = {outcome.strength for outcome in _judge_as(facts, call, first, second.value)}
    back = {outcome.strength for outcome in _judge_as(facts, call, second, first.value)}
    return there == {"pass"} and (back == {"pass"} or not (back or second.value.constant))


def _judge(facts: Facts, place: str, contract: contracts.ValueContract, value: Snapshot) -> Outcome:
    provenance = value.provenance
    verdicts = [_holds_of_output(facts, contract, output) for output in provenance.outputs]
    verdicts += [_holds_of_literal(facts, contract, each.value) for each in provenance.of_kind(ProgramLiteral)]
    if provenance.has(Opaque) or not verdicts:
        return undecided(value, f"{place} has a declared contract, but where its value comes from is not known")
    if all(verdict is True for verdict in verdicts):
        return passed()
    if any(verdict is not False for verdict in verdicts) or (not provenance.copied and not contract.sources):
        return undecided(value, f"{place} has a declared contract, which only some of what it may get is known to meet")
    kinds = [kind for output in provenance.outputs if (kind := _kind_of(output))]
    if contract.kind and kinds and contract.kind not in kinds:
        message, remedy = (
            f"{place} takes a `{contract.kind}`, but `{value.label}` is a `{kinds[0]}`",
            f"pass a `{contract.kind}`",
        )
    else:
        sources = names(("the task" if each == contracts.FROM_TASK else each for each in contract.sources), "or")
        message, remedy = f"{place} must come from {sources}, but gets `{value.label}`", f"take it from {sources}"
    return failed(value, message, help=remedy, label="passed here", before=value.trail)


def _kind_of(output: Output) -> str | None:
    declared = output.call.tool.contract.outputs.get(contracts.general(output.path))
    return declared.kind if declared else None


def _holds_of_output(facts: Facts, contract: contracts.ValueContract, output: Output) -> bool | None:
    kind, path = _kind_of(output), contracts.general(output.path)
    if contract.kind and kind and kind != contract.kind:
        return False
    if not contract.sources:
        return True if kind or not contract.kind else None
    places = [
        contracts.general(found[1])
        for source in contract.sources
        if (found := producer_of(facts.registry, source)) and found[0] is output.call.tool
    ]
    if any(path[: len(place)] == place for place in places):
        return True
    # Text or an unknown that holds the place may have been taken apart to get it.
    return None if any(place[: len(path)] == path for place in places) or (places and not output.declared) else False


def _holds_of_literal(facts: Facts, contract: contracts.ValueContract, value: object) -> bool | None:
    source = facts.evidence.source_of(value, exactly=True)
    if not contract.sources:
        return True if source in (Ground.TASK, Ground.OBSERVATION) else None
    producers = [found[0] for each in contract.sources if (found := producer_of(facts.registry, each))]
    was_shown = any(tool in facts.history.tools for tool in producers)
    if was_shown and (facts.history.observed.supports(value, exactly=True) or facts.history.observed.has_gaps):
        return None if facts.history.observed.has_gaps else True
    if contracts.FROM_TASK in contract.sources:
        return True if source is Ground.TASK else None if facts.task is None else False
    return False
