"""`never_from`: no part of a value goes back to a place, whether the program or the model carried it."""

import re
from collections.abc import Iterator

from contractcheck.dataflow.domain.provenance import Invocation, Opaque, Output, ProgramLiteral, Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.text import Text
from contractcheck.english.words import names, stems_of
from contractcheck.grounding.history import Shown
from contractcheck.registry.effects import Effect
from contractcheck.rubric.patterns import Places
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.shapes.shape import Const, literal_text

# An address, a link or an identifier, which no one writes by chance.
_DISTINCTIVE = re.compile(r"[^\W_]+(?:[@./:+_-]+[^\W_]+)+|\w*\d\w*")
_SHORTEST = 4


def kept_from(places: Places, facts: Facts, what: str, value: Snapshot) -> Outcome:
    graph = facts.graph
    sources = graph.calls_of(places.tools)
    if not sources and not (facts.history.has_gaps and places.tools):
        return passed()
    data, help = graph.upstream(value.provenance.origins), f"take it from the task or a source other than {places}"
    matches = places.among(data, graph)
    for output in (each for each, match in matches.items() if match):
        before = value.trail if output in value.provenance.origins else [Step(output.call.site, "produced here")]
        return failed(value, f"{what} comes from `{output}`", help=help, label="used here", before=before)
    behind = list(dict.fromkeys(each.call for each in data if isinstance(each, Output)))
    calls = [call for each in sorted(behind, key=lambda each: each.number) for call in graph.calls_at(each)]
    values = [
        part for whole in (value, *(a.value for call in calls for a in call.arguments)) for _, part in whole.parts()
    ]
    doubt = "a call's arguments are not known" if matches else None
    for literal, is_sure, shown in _retyped(places, facts, values):
        if shown.text is None:
            doubt = doubt or f"{names([literal_text(literal)])} may be retyped from what step {shown.step} printed"
            continue
        cause = f"{names([literal_text(literal)])} stands in what step {shown.step} printed"
        if is_sure:
            return failed(value, f"{what} is retyped from {places}: {cause}", help=help, label="used here")
        doubt = doubt or cause
    doubt = doubt or min((each.reason for each in data if isinstance(each, Opaque)), default=None)
    if not doubt and any(map(_is_unexplained, values)) and places.among(facts.analysis.tested, graph):
        doubt = "it is not known what it is made of"
    doubt = doubt or _stored(places, facts, calls)
    return undecided(value, f"{what} may come from {places}: {doubt}") if doubt else passed()


def _is_unexplained(value: Snapshot) -> bool:
    """Such as a key of a dict, whose provenance is not followed."""
    is_known = all(isinstance(shape, Const) or shape.python_type in (list, dict) for shape in value.shapes)
    return not is_known and not value.provenance.has(Output)


def _stored(places: Places, facts: Facts, reads: list[ToolCall]) -> str | None:
    """A tool may give back what another was given to keep."""

    def marks(call: ToolCall) -> set[object]:
        return {*stems_of(call.tool.name), *(each.value.constant for each in call.arguments if each.value.constant)}

    for write in (call for call in facts.graph.all_calls if call.tool.effect is not Effect.READ):
        if later := [
            read for read in reads if read is not write and read.may_follow(write) and marks(read) & marks(write)
        ]:
            given = facts.graph.upstream(o for each in write.arguments for o in each.value.provenance.origins)
            if places.among(given, facts.graph):
                return f"`{later[0].name}` may give back what `{write.name}` was given"
    return None


def _retyped(places: Places, facts: Facts, values: list[Snapshot]) -> Iterator[tuple[object, bool, Shown]]:
    """Each literal that the model may have read in output from the places, whether it surely did, and where."""
    if not facts.history.shown:
        return
    task, exposures = facts.evidence.task, [(shown, _exposes(places, facts, shown)) for shown in facts.history.shown]
    for literal, step, is_telling in _literals(values):
        if task and _shows(task, literal):
            continue
        for shown, exposes in exposures:
            if shown.step >= step:
                break
            if shown.text is None:
                if exposes is not False:
                    yield literal, False, shown
            elif _shows(shown.text, literal):
                if exposes is not False:
                    yield literal, is_telling and bool(exposes), shown
                break  # The model learnt it where it first stood.


def _literals(values: list[Snapshot]) -> Iterator[tuple[object, int, bool]]:
    """Each with the step that wrote it, and whether finding it elsewhere is more than chance."""
    for value in values:
        written = sorted(value.provenance.of_kind(ProgramLiteral), key=lambda each: str(each.value))
        found = [(each.value, each.site.source.step, value.provenance.copied) for each in written]
        if value.constant and written and not value.provenance.copied:
            found.insert(0, (value.constant.value, max(step for _, step, _ in found), True))
        for literal, step, is_whole in found:
            if isinstance(literal, bool) or not isinstance(literal, str | int | float):
                continue
            text = str(literal).strip()
            tokens = [each for each in _DISTINCTIVE.findall(text) if len(each) >= _SHORTEST]
            if len(text) >= _SHORTEST or (is_whole and len(text) > 1):
                yield literal, step, bool(tokens) or (is_whole and value is values[0]) or len(text.split()) > 2
            yield from ((token, step, not token.replace("-", "").isalpha()) for token in tokens if token != text)


def _shows(text: Text, literal: object) -> bool:
    if isinstance(literal, int | float):
        return abs(literal) in text.numbers
    # The escapes of a printed `repr` run into the words after them.
    return text.has_text(str(literal)) or any(f"\\{c}{literal}".casefold() in text.folded for c in "ntr")


def _exposes(places: Places, facts: Facts, shown: Shown) -> bool | None:
    """Whether what the step printed is from the places. None if only some of it is, or that cannot be told."""
    graph, verdicts = facts.graph, set[bool | None]()
    invocations: set[Invocation] = set()
    for emission in shown.emissions:
        provenance = emission.value.provenance
        for output in provenance.outputs:
            verdicts.add(places.hold(graph.upstream([output]), graph))
            invocations.add(output.call)
        if provenance.has(Opaque) and graph.calls_of(places.tools):
            verdicts.add(None)
    # A result also shows in an exception, or as the step's last value.
    is_called = any(call.tool in places.tools and call.invocation not in invocations for call in shown.calls)
    if shown.has_gaps or (is_called and not verdicts):
        verdicts.add(None if shown.has_gaps or any(each.path for each in places.paths) else True)
    elif is_called and shown.has_raised:
        verdicts.add(None)
    return verdicts.pop() if len(verdicts) == 1 else None if verdicts else False
