"""Two arguments that stand in each other's place. That is one mistake, however many rules could find half of it."""

from functools import lru_cache
from itertools import combinations, filterfalse

from contractcheck.advice.fields import formats_of
from contractcheck.dataflow.domain.provenance import Opaque
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english import files
from contractcheck.english.labels import labels_of
from contractcheck.english.nouns import FREE_TEXT, LINKS, PARTICLES, QUERIES, RECIPIENTS, has_direction, senses_of
from contractcheck.english.tasks import REVERSAL
from contractcheck.english.value_kinds import ValueKind, kind_named, kind_of_value
from contractcheck.english.words import stems_of, words_of
from contractcheck.grounding import verbs
from contractcheck.lazy import lazy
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
    named = [each for each in call.arguments if each.parameter and each.parameter.takes_keyword]
    return [each for each in named if each.fit and not each.fit.fails][:_MOST_ARGUMENTS]


def swapped_pair(facts: Facts, call: ToolCall) -> tuple[Argument, ...]:
    """The first two arguments that seem to be swapped, if any do."""
    if len(call.arguments) < 2:
        return ()
    sides = [_Side(facts, each) for each in swappable(call) if not each.value.provenance.has(Opaque)]
    for first, second in combinations(sides, 2):
        if _seem_swapped(facts, first, second) and fit_crosswise(first.argument, second.argument):
            return first.argument, second.argument
    return ()


class _Side:
    """What is asked of an argument for each of the pairs that it is in."""

    def __init__(self, facts: Facts, argument: Argument) -> None:
        assert argument.parameter
        self.argument, constant = argument, argument.value.constant
        self.words, self.senses, self.wanted = _asked_by(argument.parameter)
        self.labels = labels_of(str(constant.value), facts.task) if constant and facts.task else ()

    @lazy
    def senses_given(self) -> frozenset[object]:
        return _senses_given(self.argument, self.labels)


@lru_cache(maxsize=1024)
def _asked_by(parameter: Parameter) -> tuple[tuple[str, ...], frozenset[object], str | None]:
    return words_of(parameter.name), senses_of(parameter.name), _kind_wanted(parameter)


def look_of(value: Snapshot) -> ValueKind | None:
    if value.constant:
        return kind_of_value(value.constant.value)
    outputs = value.provenance.outputs
    if not value.provenance.copied or len(outputs) < len(value.provenance.origins):
        return None
    kinds = {kind_named(str(each.path[-1]) if each.path else "", formats_of(each.declared)) for each in outputs}
    return kinds.pop() if len(kinds) == 1 else None


def _look_crosswise(first: _Side, second: _Side) -> bool:
    """As an address and a date do, each in the other's parameter; or an address and plain text."""
    if {first.wanted, second.wanted} == {_FILE, _TEXT}:
        # A file may have no extension and hold another's name; but a search is seldom for one, nor is a name prose.
        path, text = (first.argument, second.argument) if first.wanted == _FILE else (second.argument, first.argument)
        if not stems_of(text.name) & QUERIES and " " not in str(path.value.constant and path.value.constant.value):
            return False
    return _kind_given(second.argument) == first.wanted and _kind_given(first.argument) == second.wanted


def _kind_wanted(parameter: Parameter) -> str | None:
    stems = stems_of(parameter.name)
    if kind := kind_named(parameter.name, parameter.schema.values_of("format")):
        return kind
    # A street address and an e-mail address count as one kind here.
    if stems <= RECIPIENTS:
        return ValueKind.EMAIL
    if stems & LINKS:
        return ValueKind.URL
    return _FILE if files.names_file(parameter.name) else _TEXT if stems & FREE_TEXT else None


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


def _seem_swapped(facts: Facts, first: _Side, second: _Side) -> bool:
    if first.labels and _is_given_as(first, second) and _is_given_as(second, first):
        return not _is_reversal(facts)
    if first.wanted and second.wanted and first.wanted != second.wanted and _look_crosswise(first, second):
        return True
    mine, theirs = first.senses - second.senses, second.senses - first.senses
    if not (mine or theirs) or first.senses_given & mine or second.senses_given & theirs:
        return False
    crossed = [bool(first.senses_given & theirs), bool(second.senses_given & mine)]
    if not any(crossed) or (_is_reversal(facts) and any(has_direction(each.argument.name) for each in (first, second))):
        return False
    by_position = first.argument.keyword is None and second.argument.keyword is None
    is_exact = _is_named_for(first.argument, second) or _is_named_for(second.argument, first)
    return all(crossed) or (by_position and is_exact)


def _is_reversal(facts: Facts) -> bool:
    return facts.wording is not None and facts.wording.says(REVERSAL)


def _is_given_as(side: _Side, other: _Side) -> bool:
    """Whether the task gives the value only ever right after the other parameter's whole name, of several words."""
    name = other.words
    return len(name) > 1 and bool(side.labels) and all(label[-len(name) :] == name for label in side.labels)


def _is_named_for(argument: Argument, other: _Side) -> bool:
    """The parameter's own name; or its start, for a variable that holds a literal: `dest` for `destination`."""
    spelled, name = "".join(words_of(argument.spelled or "")), "".join(other.words)
    is_prefix = argument.value.constant is not None and name.startswith(spelled)
    return len(spelled) >= _SHORTEST_PREFIX and (spelled == name or is_prefix)


def _senses_given(argument: Argument, labels: tuple[tuple[str, ...], ...]) -> frozenset[object]:
    """What the argument is called: by the program, by the tool that gave it, and by the task."""
    provenance = argument.value.provenance
    outputs = provenance.outputs
    names = [argument.spelled] if argument.spelled and (argument.is_variable or not outputs) else []
    for output in outputs if provenance.copied else ():
        things = verbs.objects_of(output.call.tool) if ... in output.path else ()
        # A reply goes to the `from` of a message, so a field's direction says nothing.
        names += filterfalse(has_direction, (*map(str, output.path[-1:]), *things))
    for label in labels:
        if label[-1] not in PARTICLES:
            names.append(label[-1])
    return frozenset().union(*map(senses_of, names))
