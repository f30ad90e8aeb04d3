"""Two arguments that stand in each other's place. That is one mistake, however many rules could find half of it."""

from itertools import combinations

from contractcheck.advice.fields import formats_of
from contractcheck.dataflow.domain.provenance import Opaque, Output
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english import files
from contractcheck.english.labels import labels_of
from contractcheck.english.nouns import FREE_TEXT, LINKS, PARTICLES, QUERIES, RECIPIENTS, has_direction, senses_of
from contractcheck.english.tasks import REVERSAL
from contractcheck.english.value_kinds import ValueKind, kind_named, kind_of_value
from contractcheck.english.words import stems_of, words_of
from contractcheck.grounding import verbs
from contractcheck.program import editing
from contractcheck.registry.tool import Parameter
from contractcheck.rule.facts import Facts
from contractcheck.rule.remedies import Remedy
from contractcheck.shapes.fit import fit

# Each pair is compared, so a long call is read only so far.
_MOST_ARGUMENTS = 12
_SHORTEST_PREFIX = 3
_FILE, _TEXT = "file", "text"


def swap(call: ToolCall, first: Argument, second: Argument) -> Remedy:
    def edits() -> editing.Edits:
        return () if first.is_spread or second.is_spread else editing.swap(first.site, second.site)

    help = f"swap it with `{second.value.code}`"
    if first.is_spread or second.is_spread:
        help = f"swap the values of `{first.name}` and `{second.name}`"
    return Remedy(help, edits, (call, first.value, second.value))


def fit_crosswise(first: Argument, second: Argument) -> bool:
    """Whether each may fit the other's parameter."""
    assert first.parameter and second.parameter
    return not fit(first.value, second.parameter.schema).fails and not fit(second.value, first.parameter.schema).fails


def swappable(call: ToolCall) -> list[Argument]:
    judged = (each for each in call.arguments if each.fit and not each.fit.fails)
    return [each for each in judged if each.parameter and each.parameter.takes_keyword][:_MOST_ARGUMENTS]


def swapped_pair(facts: Facts, call: ToolCall) -> tuple[Argument, ...]:
    """The first two arguments that seem to be swapped, if any do."""
    return next((pair for pair in combinations(swappable(call), 2) if _are_swapped(facts, *pair)), ())


def look_of(value: Snapshot) -> ValueKind | None:
    if value.constant:
        return kind_of_value(value.constant.value)
    outputs = value.provenance.outputs
    if not value.provenance.copied or len(outputs) < len(value.provenance.origins):
        return None
    kinds = {kind_named(str(each.path[-1]) if each.path else "", formats_of(each.declared)) for each in outputs}
    return kinds.pop() if len(kinds) == 1 else None


def _look_crosswise(first: Argument, second: Argument) -> bool:
    """As an address and a date do, each in the other's parameter; or an address and plain text."""
    wanted = [_kind_wanted(first), _kind_wanted(second)]
    if _FILE in wanted and _TEXT in wanted:
        # A file may have no extension and hold another's name; but a search is seldom for one, nor is a name prose.
        path, text = (first, second) if wanted[0] == _FILE else (second, first)
        if not stems_of(text.name) & QUERIES and " " not in str(path.value.constant and path.value.constant.value):
            return False
    return wanted[0] != wanted[1] and None not in wanted and [_kind_given(second), _kind_given(first)] == wanted


def _kind_wanted(argument: Argument) -> str | None:
    assert argument.parameter
    stems, schema = stems_of(argument.name), argument.parameter.schema
    if kind := kind_named(argument.name, schema.values_of("format")):
        return kind
    # A street address and an e-mail address count as one kind here.
    if stems <= RECIPIENTS:
        return ValueKind.EMAIL
    if stems & LINKS:
        return ValueKind.URL
    return _FILE if files.names_file(argument.name) else _TEXT if stems & FREE_TEXT else None


def _kind_given(argument: Argument) -> str | None:
    value = argument.value
    if kind := look_of(value):
        return ValueKind.EMAIL if kind is ValueKind.STREET else kind
    if value.constant:
        text = value.constant.value
        return (
            _FILE
            if files.is_file_name(text)
            else _TEXT
            if isinstance(text, str) and not set(text) & set("@/")
            else None
        )
    fields = [str(each.path[-1]) if each.path else "" for each in value.provenance.outputs]
    return (
        _TEXT
        if value.provenance.copied and fields and all(stems_of(each) <= FREE_TEXT and each for each in fields)
        else None
    )


def _are_swapped(facts: Facts, first: Argument, second: Argument) -> bool:
    assert first.parameter and second.parameter
    if first.value.provenance.has(Opaque) or second.value.provenance.has(Opaque):
        return False
    is_reversal = facts.wording and facts.wording.says(REVERSAL)
    if _is_given_as(facts, first, second.parameter) and _is_given_as(facts, second, first.parameter):
        return not is_reversal and fit_crosswise(first, second)
    if _look_crosswise(first, second):
        return fit_crosswise(first, second)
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
