"""Whether a use of a result that the schema contradicts has a consequence. It is judged at its sinks, by value."""

from collections.abc import Callable, Iterable

from contractcheck.dataflow.domain.provenance import Output, ProgramLiteral, Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import BROAD, COUNTED, Emission, Failure, Misuse, ResultUse, Sink, ToolCall
from contractcheck.english.failure import claims_success
from contractcheck.english.nouns import KEYS, STRUCTURE
from contractcheck.english.verbs import FILLERS
from contractcheck.english.words import stems_of
from contractcheck.registry.effects import Effect
from contractcheck.rule import Facts, Outcome, failed, hinted, passed, undecided
from contractcheck.rule.remedies import Help
from contractcheck.shapes.shape import NONE


def judged(
    facts: Facts,
    use: ResultUse,
    message: str,
    *,
    help: Help,
    label: str,
    notes: Iterable[str] = (),
    harmless: Callable[[Sink], bool] | None = None,
) -> Outcome:
    """An error if it raises or has a consequence, nothing if the program recovers, and otherwise a hint."""
    if use.caught_by and not _is_hidden(use) and not use.subject.provenance.has(Output):
        return passed(use)  # It is about the program's own data, and has a handler written for it.
    consequence = consequence_of(facts, use, harmless)
    if consequence is None and not (use.raises and use.caught_by is None):
        if is_recovered(use):
            return passed(use)
        if any(sink.how == "omission" and sink.kind != "print" for sink in use.sinks):
            return undecided(use, f"{message}, so what is built from it lacks a part")
        if not _is_hidden(use):
            return hinted(use, message)
    after = [consequence] if consequence and (use.caught_by is not None or not use.raises) else []
    return failed(use, message, help=help, label=label, before=use.subject.trail, after=after, notes=notes)


def is_recovered(use: ResultUse) -> bool:
    """Whether a tool's data takes the place of what was guessed: in a value, in a call, or in what is shown."""
    if use.taint is None or use.taint.alternatives:
        return use.taint is not None
    instead = [sink.node for sink in use.sinks if sink.kind == "call"]
    return any(isinstance(node, ToolCall) or (isinstance(node, Emission) and _has_data(node)) for node in instead)


def _is_hidden(use: ResultUse | Failure) -> bool:
    """A handler for anything at all shows no intent, and takes the rest of its `try` with it."""
    return use.caught_by is not None and not (use.caught_by and BROAD.isdisjoint(use.caught_by))


def consequence_of(facts: Facts, use: ResultUse, harmless: Callable[[Sink], bool] | None = None) -> Step | None:
    """The first place where the outcome reaches a call, the answer or a decision about the work."""
    sinks = [sink for sink in use.sinks if not (harmless and harmless(sink))]
    notes = ((sink, _harm_at(facts, use, sink)) for sink in sorted(sinks, key=lambda sink: sink.value is None))
    return next((Step(sink.value.site if sink.value else sink.node.site, note) for sink, note in notes if note), None)


def _harm_at(facts: Facts, use: ResultUse, sink: Sink) -> str | None:
    node = sink.node
    if isinstance(node, Emission) and _is_aside(facts, use, node):
        return None
    if isinstance(node, Failure):
        matters = node.caught_by is None or (_is_hidden(node) and not is_recovered(use))
        return f"{node.action} here, which raises" if matters else None
    if sink.value:
        if sink.kind == "print" or (sink.how == "omission" and sink.value.provenance.has(Output)):
            return None
        if sink.how == "control" and _may_be_a_sibling(use, sink.value):
            return None
        if isinstance(node, Emission):
            return "becomes the answer"
        return f"passed as `{sink.parameter.name}`" if sink.parameter else f"passed to `{node.name}`"
    if sink.kind == "skipped":
        if isinstance(node, ToolCall):
            return "so this never runs" if _is_lost(facts, use, node) else None
        return "so this is never shown" if _is_never_answered(facts, use, node) else None
    if _is_last_resort(use, node):
        return None
    if isinstance(node, ToolCall):
        return "decides that this runs" if _is_forced(use, node) else None
    return "decides the answer" if _is_wrongly_answered(facts, use, node) else None


def _is_aside(facts: Facts, use: ResultUse, shown: Emission) -> bool:
    """All that is printed is the answer, but an earlier line may be about something that the task never asks for."""
    if shown.channel != "print" or shown in facts.analysis.last_prints or not facts.task:
        return False
    labels = [str(each.value) for each in shown.value.provenance.of_kind(ProgramLiteral)]
    about = stems_of(" ".join([*labels, str(getattr(use, "key", None) or "")])) - FILLERS
    is_answered = bool(facts.writes) or any(map(_has_data, facts.answers))
    return is_answered and not about & stems_of(facts.task)


def _may_be_a_sibling(use: ResultUse, value: Snapshot) -> bool:
    """Whether the value is a declared field beside the guessed one, unless that is missing too."""
    records = {(each.call, each.path) for each in use.subject.provenance.outputs}
    is_guess = bool(use.taint and use.taint.key is not None and value.provenance.copied and NONE in value.shapes)
    return is_guess and any((each.call, each.path[:-1]) in records for each in value.provenance.outputs if each.path)


def _is_lost(facts: Facts, use: ResultUse, call: ToolCall) -> bool:
    """Whether a call that never runs is missed: a read matters through its result, unless that is only shown."""
    if call.tool.effect is Effect.READ:
        shown = (sink.node.value for sink in use.sinks if isinstance(sink.node, Emission))
        if not any(output.call is call.invocation for value in shown for output in value.provenance.outputs):
            return False
    others = (other for other in facts.reached_calls if other.tool is call.tool and not call.surely_follows(other))
    return not any(_stands_for(use, other, call) for other in others)


def _is_forced(use: ResultUse, call: ToolCall) -> bool:
    """Whether a write runs because of the outcome, and is not just another way to make the same one."""
    if call.tool.effect is Effect.READ or not call.is_reached or (use.taint and use.taint.tests_kind):
        return False
    skipped = (sink.node for sink in use.sinks if sink.kind == "skipped")
    return not any(isinstance(other, ToolCall) and _stands_for(use, call, other) for other in skipped)


def _stands_for(use: ResultUse, made: ToolCall, skipped: ToolCall) -> bool:
    if made.tool is not skipped.tool:
        return False
    pairs = zip(made.arguments, skipped.arguments, strict=False)
    is_same = all(mine.value.is_same_as(theirs.value) for mine, theirs in pairs)
    return is_same or any(_is_guessed(use, each.value) for each in skipped.arguments)


def _is_never_answered(facts: Facts, use: ResultUse, skipped: Emission) -> bool:
    if skipped not in facts.analysis.answers:
        return False
    if (
        not any(map(_has_data, facts.answers))
        and len([each for each in facts.answers if use.taint in each.guarded_by]) < 2
    ):
        return not _only_confirms(facts)
    if not _has_data(skipped) or _is_guessed(use, skipped.value):
        return False
    # Declared data is not shown that would have been: rows that a filter never lets through, or the other answer.
    instead = [each for each in facts.answers if use.taint in each.guarded_by]
    if any(each.value.provenance.outputs == skipped.value.provenance.outputs for each in instead):
        return False
    return skipped.in_loop or bool(instead) or bool(use.taint and not use.taint.is_a_guess)


def _is_wrongly_answered(facts: Facts, use: ResultUse, shown: Emission) -> bool:
    if shown not in facts.answers:
        return False
    if use.taint not in shown.guarded_by:
        return True
    if _has_data(shown):
        # A filter that lets every row through.
        skipped = (sink.node for sink in use.sinks if sink.kind == "skipped")
        is_other_way = any(isinstance(each, Emission) and _is_guessed(use, each.value) for each in skipped)
        return shown.in_loop and bool(use.control and use.taint and not use.taint.tests_kind) and not is_other_way
    return all(each is shown or use.taint not in each.guarded_by for each in facts.answers) and not _only_confirms(
        facts
    )


def _only_confirms(facts: Facts) -> bool:
    """Whether the work is done by writes, and the answer just says so."""
    literals = (each.value for answer in facts.answers for each in answer.value.provenance.of_kind(ProgramLiteral))
    return bool(facts.writes) and claims_success(*map(str, literals))


def _is_last_resort(use: ResultUse, node: ToolCall | Emission) -> bool:
    """Whether the path is only taken when a declared field beside the guessed one is empty too."""
    return bool(use.taint and use.taint.empty_siblings(node.control, use))


def _shows_form(facts: Facts, sink: Sink) -> bool:
    """Whether a print is there to show what a result is like, as its keys or its length do."""
    if not isinstance(sink.node, Emission) or sink.node.channel != "print":
        return False
    labels = " ".join(str(each.value) for each in sink.node.value.provenance.of_kind(ProgramLiteral))
    return facts.analysis.is_session or bool(stems_of(labels) & STRUCTURE or stems_of(facts.task or "") & KEYS)


def is_only_a_look(facts: Facts, misuse: Misuse, sink: Sink) -> bool:
    """For keys or characters taken for rows: a guard on their number, or a print of their form, is harmless."""
    return (misuse.action == COUNTED and sink.how != "data") or _shows_form(facts, sink)


def _is_guessed(use: ResultUse, value: Snapshot) -> bool:
    return bool(use.taint and use.taint.tests_kind) or bool(value.provenance.taints)


def _has_data(shown: Emission) -> bool:
    provenance = shown.value.provenance
    is_chosen = not shown.value.constant and any(isinstance(origin, Output) for origin in provenance.control)
    return (provenance.has(Output) or is_chosen) and not (shown.is_reached and provenance.taints)
