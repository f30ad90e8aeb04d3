"""Uses that raise nothing, where a record stands for what it wraps, or a text for its lines."""

from collections.abc import Sequence

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import Output, Provenance, Rendering
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import TESTED, Character, Mistake, Misuse
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Const, Record, Scalar

_KEEP_A_CHARACTER = frozenset(f"str.{name}" for name in "casefold lower lstrip rstrip strip upper".split())
_SPLITTING = frozenset(f"str.{name}" for name in "partition rpartition rsplit split splitlines".split())
_SEARCHING = frozenset(f"str.{name}" for name in "endswith find index removeprefix removesuffix startswith".split())
_KEEP_A_TEXT = _KEEP_A_CHARACTER | {"print", "str", "str.join", "str.format", "str.__mod__", "list.append"}


def _is_a_record(m: Machine, value: Value) -> bool:
    """Whether it is one part of a result, as the tool gave it."""
    box = value.shapes[0] if len(value.shapes) == 1 else None
    is_declared = isinstance(box, Box) and isinstance(box.declared, Record) and not m.state.has_stored(box)
    return is_declared and value.provenance.copied and m.is_reached


def note_test(m: Machine, value: Value, site: Site, action: str) -> None:
    if _is_a_record(m, value):
        m.record(Misuse(site, m.freeze(value, site), Mistake.WRAPPER_TESTED, action))


def rendered(m: Machine, value: Value, site: Site, provenance: Provenance) -> Provenance:
    """The provenance of the text that `str` makes of a value."""
    if not _is_a_record(m, value):
        return provenance
    m.world.has_renderings = True
    return provenance.adding(Rendering(site, m.freeze(value, site)))


def pick_apart(m: Machine, text: Value) -> None:
    """A record's text that is searched or cut no longer holds the record."""
    m.notes.picked_apart.update(text.provenance.of_kind(Rendering))


def character_of(m: Machine, text: Value, site: Site) -> Character | None:
    is_a_result = text.provenance.copied and text.provenance.has(Output)
    is_free_text = all(isinstance(each, Scalar) and not each.format for each in text.shapes if each.python_type is str)
    return Character(str, site=site, text=m.freeze(text, site)) if is_a_result and is_free_text else None


def note_as_line(m: Machine, value: Value, other: Value | None, action: str) -> None:
    """With `other`, only if that is a text which no single character can match."""
    is_long = other is None or all(
        isinstance(s, Const) and isinstance(s.value, str) and s.value[1:] for s in other.shapes
    )
    if is_long and len(value.shapes) == 1 and type(character := value.shapes[0]) is Character and m.is_reached:
        m.record(Misuse(character.site, character.text, Mistake.TEXT_AS_LINES, f"each character is {action}"))


def after_library_call(m: Machine, name: str, arguments: Sequence[Passed], result: Value) -> Value:
    first = arguments[0].value
    if name in ("str", "repr"):
        return result.with_provenance(rendered(m, first, arguments[0].site, result.provenance))
    if name == "bool":
        note_test(m, first, arguments[0].site, TESTED)
    if m.world.has_renderings and name not in _KEEP_A_TEXT:
        for argument in arguments:
            pick_apart(m, argument.value)
    if len(first.shapes) != 1 or type(first.shapes[0]) is not Character:
        return result
    if name in _SPLITTING or name == "json.loads":
        note_as_line(m, first, None, f"passed to `{name.removeprefix('str.')}`")
    elif name in _SEARCHING and arguments[1:]:
        note_as_line(m, first, arguments[1].value, f"searched with `{name.removeprefix('str.')}`")
    return result.narrowed(first.shapes) if name in _KEEP_A_CHARACTER else result
