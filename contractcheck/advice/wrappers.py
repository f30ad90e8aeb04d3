"""What a record wraps, and what to write where the wrapper, or a text, is taken for what is inside."""

from contractcheck.advice.fields import code_at, descent, part_for
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import TESTED, Argument, Character, Misuse
from contractcheck.english.nouns import ADDRESSES
from contractcheck.english.spelling import TEXT_CARRIERS
from contractcheck.english.words import stem, stems_of, words_of
from contractcheck.program import editing
from contractcheck.rule.remedies import Remedy
from contractcheck.shapes.paths import rows_inside
from contractcheck.shapes.shape import NONE, Array, Record, Shapes

# A record with more fields, or with an id, is a thing of its own.
_MOST_IN_A_WRAPPER = 4


def _wrapper_fields(value: Snapshot) -> dict[str, Shapes]:
    record = value.shapes[0]
    if not isinstance(record, Record) or not record.required or len(record.fields) > _MOST_IN_A_WRAPPER:
        return {}
    is_a_thing = len(record.fields) > 1 and any("id" in stems_of(str(key)) for key in record.fields)
    return {} if is_a_thing else {str(key): slot.shapes for key, slot in record.fields.items()}


def field_to_test(test: Misuse) -> str | None:
    """The one field that says whether there is anything."""
    fields, is_whole = _wrapper_fields(test.subject), not any(each.path for each in test.subject.provenance.outputs)
    nullable = [
        key
        for key, shapes in fields.items()
        if NONE in shapes and (len(fields) == 1 or any(isinstance(s, Record) for s in shapes))
    ]
    flags = [key for key, shapes in fields.items() if all(shape.python_type is bool for shape in shapes)]
    rows = [str(path[0]) for path in rows_inside(test.subject.shapes) if len(path) == 1 and path[0] in fields]
    found = (rows or nullable or flags) if test.action == TESTED else nullable
    return found[0] if len(found) == 1 and (is_whole or len(fields) == 1) else None


def wrapped_value(record: Snapshot) -> str | None:
    """The field with the text or the number that the record is there to carry."""
    fields = _wrapper_fields(record)
    plain = [key for key, shapes in fields.items() if not any(isinstance(shape, Record | Array) for shape in shapes)]
    carriers = plain if len(fields) == 1 else [key for key in plain if stems_of(key) <= TEXT_CARRIERS]
    return carriers[0] if len(carriers) == 1 else None


def field_for(record: Snapshot, argument: Argument) -> str | None:
    path = part_for(record, argument.parameter) if argument.parameter else None
    return path[0] if path and len(path) == 1 and isinstance(path[0], str) else None


def wants_an_address(argument: Argument) -> bool:
    """Such as an id, a path or a name."""
    words = words_of(argument.name)
    return bool(words) and stem(words[-1]) in ADDRESSES


def for_wrapper(record: Snapshot, field: str, verb: str) -> Remedy:
    return Remedy(f"{verb} `{code_at(record, (field,))}`", lambda: descent(record, (field,)), (record,))


def text_behind(value: Snapshot) -> Snapshot | None:
    """The text whose characters the value is one of, or is a list of."""
    shapes = value.shapes if value.is_plain else [shape for _, part in value.parts() for shape in part.shapes]
    return shapes[0].text if len(shapes) == 1 and isinstance(shapes[0], Character) else None


def for_lines(text: Snapshot) -> Remedy:
    help = f"split it first, as in `{text.code}.splitlines()`"
    return Remedy(help, lambda: editing.append(text.site, ".splitlines()"), (text,))
