"""The one step that reads a tool's descriptions and names, and yields clauses with the sentences that they rest on."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from contractcheck.english import constraints, descriptions
from contractcheck.english.formats import formats_in
from contractcheck.english.lists import sentences_of
from contractcheck.english.nouns import ID, ROLES
from contractcheck.english.units import unit_of
from contractcheck.english.words import stem, stems_of, words_of
from contractcheck.registry.clauses import OUTPUTS, PARAMETERS, Clause
from contractcheck.registry.effects import Effect
from contractcheck.registry.origins import Basis, Origin
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path, descendants
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Const, Record, Slot

if TYPE_CHECKING:
    from contractcheck.registry.registry import Registry

# Where the schema has one of these keywords, it has said the same thing exactly.
_KEYWORDS = {
    "format": ("format", "pattern", "enum", "const"),
    "choices": ("enum", "const"),
    "minimum": ("minimum", "exclusiveMinimum", "enum"),
    "maximum": ("maximum", "exclusiveMaximum", "enum"),
    "multiple_of": ("multipleOf", "enum"),
}
_NAME_WORDS = stems_of("name")
_MOST_PARAMETERS = 200

Said = tuple[str, object, str]


def described_clauses(tool: Tool, registry: "Registry") -> Iterator[Clause]:
    sentences = sentences_of(tool.description)
    yield from _prerequisites(tool, sentences, registry)
    for side, path, slot, prose in _places(tool):
        for key, value, sentence in _about_value(side, path, slot, prose, tool, registry):
            if not (isinstance(slot, Schema) and any(map(slot.values_of, _KEYWORDS.get(key, ())))):
                yield Clause(key, value, side, path, _basis(sentence))
        if side == OUTPUTS and _may_be_mapping(slot):
            yield from _keyed(tool, path, sentences_of(prose))
    if tool.output is None or tool.wrapped_output or _may_be_mapping(tool.output):
        yield from _keyed(tool, ("result",) if tool.wrapped_output else (), sentences)
    yield from _relations(tool)


def _basis(sentence: str) -> Basis:
    return Basis(Origin.DESCRIBED, sentence)


def _named(registry: "Registry", name: str, by: Tool) -> Tool | None:
    """A description knows nothing of the prefix that its server's tools were given."""
    prefix = by.name.rpartition(".")[0]
    found = registry.get(f"{prefix}.{name}") or registry.get(name)
    return None if found is by else found


def _prerequisites(tool: Tool, sentences: list[str], registry: "Registry") -> Iterator[Clause]:
    for sentence in sentences:
        for needed in filter(None, (_named(registry, name, tool) for name in descriptions.needed_first(sentence))):
            yield Clause("requires", [needed.name], basis=_basis(sentence))
    firsts = registry.tools_to_call_first
    for first, sentence, later in firsts:
        is_sibling = first.name.rpartition(".")[0] == tool.name.rpartition(".")[0] and len(firsts) == 1
        if first is not tool and (is_sibling if later is None else tool in (_named(registry, n, first) for n in later)):
            yield Clause("requires", [first.name], basis=_basis(f"{first.name}: {sentence}"))


def _places(tool: Tool) -> Iterator[tuple[str, Path, Slot, str]]:
    """What is said of a list of plain values is said of its elements."""
    for parameter in tool.parameters[:_MOST_PARAMETERS]:
        yield from _within(PARAMETERS, (parameter.name,), parameter.schema, tool.description_of(parameter))
    if tool.output:
        yield from _within(OUTPUTS, (), tool.output, tool.output.description)


def _within(side: str, start: Path, root: Schema, prose: str) -> Iterator[tuple[str, Path, Slot, str]]:
    said: dict[Path, str] = {(): prose}
    yield side, start, root, prose
    for path, slot in descendants(root.shapes, depth=3, most=100):
        own = slot.description if isinstance(slot, Schema) else ""
        is_listed_text = path[-1] is ANY_ELEMENT and any(shape.python_type is str for shape in slot.shapes)
        said[path] = own or (said[path[:-1]] if is_listed_text else "")
        if ANY_KEY not in path and not any(isinstance(step, int) for step in path):
            yield side, (*start, *path), slot, said[path]


def _about_value(side: str, path: Path, slot: Slot, prose: str, tool: Tool, registry: "Registry") -> Iterator[Said]:
    types = {shape.python_type for shape in slot.shapes} - {type(None)}
    name = next((step for step in reversed(path) if isinstance(step, str)), "")
    sentences = sentences_of(prose)
    if types and types <= {int, float, None}:
        yield from ((*term, sentence) for sentence in sentences for term in constraints.bounds_in(sentence))
        if unit := unit_of(name, prose):
            yield "unit", unit, next((each for each in sentences if unit_of("", each) == unit), name)
    if types and types <= {str, None}:
        yield from _about_text(sentences)
    if not sentences or not types <= {str, int, None}:
        return
    # Where the name says whose id it is, the rules on names have it in hand.
    thing = descriptions.identified_in(sentences[0]) if stems_of(name) == ID else None
    if thing and registry.is_named_for(stem(thing)) and stem(thing) not in ROLES:
        yield "kind", f"{thing}-id", sentences[0]
    for sentence in sentences if side == PARAMETERS else ():
        if givers := [
            each.name for word in descriptions.sources_in(sentence) if (each := _named(registry, word, tool))
        ]:
            yield "from", ["task", *givers], sentence


def _about_text(sentences: list[str]) -> Iterator[Said]:
    if len(lists := [(found, each) for each in sentences if (found := constraints.choices_in(each))]) == 1:
        yield "choices", *lists[0]
        return
    stated = [(found, each) for at, each in enumerate(sentences) if (found := formats_in(each, is_first=not at))]
    if len(stated) != 1:
        return
    formats, sentence = stated[0]
    is_open = constraints.offers_alternatives(sentence, formats) or constraints.widens(sentences, sentence, formats)
    if not is_open:
        yield "format", formats if len(formats) > 1 else formats[0], sentence


def _relations(tool: Tool) -> Iterator[Clause]:
    parameters = [each for each in tool.parameters[:_MOST_PARAMETERS] if each.takes_keyword]
    choices: Mapping[str, list[object]] = {
        each.name: [shape.value for shape in each.schema.shapes if isinstance(shape, Const)] for each in parameters
    }
    ordered = set()
    for parameter in parameters if len(parameters) > 1 else ():
        for sentence in sentences_of(tool.description_of(parameter)):
            for key, value in constraints.conditions_in(sentence, parameter.name, choices):
                yield Clause(key, value, PARAMETERS, (parameter.name,), _basis(sentence))
            if order := constraints.order_in(sentence, parameter.name, choices):
                later, key, earlier = order
                ordered.add(frozenset((later, earlier)))
                yield Clause(key, earlier, PARAMETERS, (later,), _basis(sentence))
    is_number = {each.name: not any(s.python_type is str for s in each.schema.shapes) for each in parameters}
    for start, end in constraints.spans_among(is_number, tool.effect is Effect.READ):
        if frozenset((start, end)) not in ordered:
            yield Clause("not_before", start, PARAMETERS, (end,), _basis(f"{start}, {end}"))


def _may_be_mapping(slot: Slot) -> bool:
    return any(s.python_type is None or (isinstance(s, Record) and s.rest and not s.fields) for s in slot.shapes)


def _keyed(tool: Tool, path: Path, sentences: list[str]) -> Iterator[Clause]:
    lists = [p for p in tool.parameters if p.is_variadic or any(s.python_type is list for s in p.schema.shapes)]
    for sentence in sentences if lists else ():
        # A parameter's own line tells of what is passed.
        told = frozenset(map(stem, descriptions.keys_told(sentence))) if not re.match(r"\w+ ?\(", sentence) else None
        for parameter in lists if told else ():
            own, said = stems_of(parameter.name), stems_of(tool.description_of(parameter))
            is_named = told and (
                own <= told or (words_of(parameter.name)[-1:] == ("names",) and own - _NAME_WORDS == told)
            )
            if told and is_named and told - own <= (said or _NAME_WORDS):
                yield Clause("keyed_by", parameter.name, OUTPUTS, path, _basis(sentence))
