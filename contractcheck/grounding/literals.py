"""The literals that reach a tool's arguments, each with its kind and its source."""

from collections.abc import Iterator

from contractcheck.dataflow.domain.provenance import ProgramLiteral
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english.nouns import FREE_TEXT, SELF_CHOSEN_IDS, is_setting
from contractcheck.english.value_kinds import ValueKind, kind_named, kind_of_value, looks_generated
from contractcheck.english.words import stems_of
from contractcheck.grounding.evidence import Evidence, Ground
from contractcheck.immutable import immutable
from contractcheck.program.source import Site

# Numbers that arithmetic and the calendar supply by themselves.
_COMMON_FACTORS = frozenset({0, 1, 2, 7, 10, 12, 24, 30, 60, 100, 365, 1000, 1024, 3600, 86400})


@immutable()
class PassedLiteral:
    call: ToolCall
    argument: Argument
    # The parameter, or the key inside it, that the value is passed as.
    name: str
    value: object
    kind: ValueKind
    source: Ground
    # Where the program writes it.
    site: Site


def passed_literals(call: ToolCall, evidence: Evidence) -> Iterator[PassedLiteral]:
    """Those that need a source. Flags, page sizes, search words and composed text do not."""
    for argument in call.arguments:
        if argument.parameter is None or not argument.is_judged or (argument.fit and argument.fit.fails):
            continue
        for path, part in argument.value.parts():
            if not (literals := _literals_of(part)):
                continue
            keys = path and [step for step in path if isinstance(step, str) and step != "*"]
            name = keys[-1] if keys else argument.keyword or argument.parameter.name
            named = kind_named(name, () if path else argument.parameter.schema.values_of("format"))
            for value, site, leaves in literals:
                if kind := _kind_of(value, name, named):
                    source = evidence.source_of(value, argument.parameter, exactly=kind is ValueKind.IDENTIFIER)
                    if source is Ground.NOWHERE and leaves:
                        source, value, site = _source_of_leaves(evidence, argument, leaves, value, site)
                    yield PassedLiteral(call, argument, name, value, kind, source, site)


def _literals_of(part: Snapshot) -> list[tuple[object, Site, list[ProgramLiteral]]]:
    """Each value, where it is written, and the literals that it is computed from if it is."""
    provenance = part.provenance
    literals = provenance.of_kind(ProgramLiteral) if provenance.copied or part.constant else []
    if not literals or len(literals) < len(provenance.origins):
        return []
    if len(literals) > 1:
        literals.sort(key=lambda each: repr(each.value))
    if part.constant and not provenance.copied:
        return [(part.constant.value, part.site, literals)]
    return [(each.value, each.site, []) for each in literals]


def _kind_of(value: object, name: str, named: ValueKind | None) -> ValueKind | None:
    if isinstance(value, bool) or not value:
        return None
    if isinstance(value, int | float):
        return ValueKind.IDENTIFIER if named is ValueKind.IDENTIFIER else None if is_setting(name) else ValueKind.AMOUNT
    if not isinstance(value, str) or (named is None and stems_of(name) & FREE_TEXT):
        return None
    if kind := kind_of_value(value):
        return kind
    # A plain word as an id ("me", "primary") is often a convention that the registry does not spell out.
    if named is ValueKind.IDENTIFIER and not stems_of(name) & SELF_CHOSEN_IDS:
        return ValueKind.IDENTIFIER if any(character.isdigit() or character == "_" for character in value) else None
    return ValueKind.IDENTIFIER if looks_generated(value) else None


def _source_of_leaves(
    evidence: Evidence, argument: Argument, leaves: list[ProgramLiteral], value: object, site: Site
) -> tuple[Ground, object, Site]:
    """A computed number has a source if all that it is made of has. Composed text needs none."""
    for leaf in leaves if isinstance(value, int | float) else ():
        is_number = isinstance(leaf.value, int | float) and abs(leaf.value) not in _COMMON_FACTORS
        # As in `range(41, 46)`, for "41 to 45".
        is_bound = isinstance(leaf.value, int) and evidence.source_of(leaf.value - 1, exactly=True) is Ground.TASK
        if is_number and not is_bound and evidence.source_of(leaf.value, argument.parameter) is Ground.NOWHERE:
            return Ground.NOWHERE, leaf.value, leaf.site
    numbers = [leaf for leaf in leaves if isinstance(leaf.value, int | float)]
    if (
        isinstance(value, int | float)
        and numbers
        and all(evidence.source_of(leaf.value) is Ground.NOWHERE for leaf in numbers)
    ):
        largest = max(numbers, key=lambda leaf: abs(leaf.value))  # type: ignore[arg-type]
        return Ground.NOWHERE, largest.value, largest.site
    return Ground.TASK, value, site
