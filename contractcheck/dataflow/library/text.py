"""Making text: `str`, `format` and `join`."""

from collections.abc import Iterable
from datetime import date

from contractcheck.dataflow.domain.heap import VALUES_VIEW, Box, Items
from contractcheck.dataflow.domain.values import Value, constant, join_all, unknown
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Mistake, Misuse
from contractcheck.dataflow.library.model import LibraryCall, model
from contractcheck.dataflow.python.expressions import formatted
from contractcheck.dataflow.python.failures import fail, foresee, is_json_text
from contractcheck.dataflow.python.members import definition_of
from contractcheck.dataflow.python.payloads import note_as_line
from contractcheck.dataflow.python.samples import date_text, folded, trial
from contractcheck.dataflow.python.special import as_shown
from contractcheck.immutable import immutable
from contractcheck.shapes.shape import STR, Scalar, Shape


@immutable()
class Encoded(Scalar):
    """Text or bytes that the program has made of a value, and may turn back into one."""

    dialect: str = ""
    # A tuple of that one value, as it was then.
    holder: Shape | None = None

    def content(self, m: Machine) -> Value:
        held = m.content(self.holder) if isinstance(self.holder, Box) else None
        return held.element if isinstance(held, Items) else unknown("what the text holds is not known")


def encoded(call: LibraryCall, cls: type, dialect: str, content: Value) -> Encoded:
    holder = call.m.allocate((call.site, Encoded), tuple, Items.of([content]))
    return Encoded(cls, dialect=dialect, holder=holder.shapes[0])


def may_be_read_back(m: Machine) -> bool:
    """Most text is only shown, and keeping a copy of what each was made of would cost every program."""
    return "load" in m.program.source.text or "literal_eval" in m.program.source.text


@model("str", "repr", "ascii", "pprint.pformat", "pprint.PrettyPrinter.pformat")
def _as_text(call: LibraryCall) -> Value:
    call.takes_anything()
    shown = [as_shown(call.m, each.value, each.site, ()) for each in call.positional[:1]]
    if len(call.arguments) == 1 and _is_container(call.arguments[0].value) and may_be_read_back(call.m):
        return call.delegate("ast.literal_text", call.arguments[0].value)
    if call.name == "str" and len(call.arguments) == 1 and shown and not call.has_spread:
        value = call.m.opened(shown[0], objects=True)
        if all(shape.python_type is str and not definition_of(shape) for shape in value.shapes):
            return value
        if texts := folded(str, [value]):
            return join_all(constant(text, call.provenance) for text in texts)
        if all(shape.python_type is date for shape in value.shapes):
            return call.gives(date_text("%Y-%m-%d"))
    return call.gives(STR)


def _is_container(value: Value) -> bool:
    return all(shape.python_type in (dict, list, tuple) for shape in value.shapes)


@model("format")
def _format(call: LibraryCall) -> Value:
    return formatted(call.m, call.at(0).value, call.optional(1) or constant(""), call.at(0).site)


def _surely_among(call: LibraryCall, iterable: Value, items: Items) -> Iterable[Value]:
    """The elements that are known one by one; of a record's values, those that it always has."""
    box = iterable.shapes[0] if len(iterable.shapes) == 1 else None
    owner = call.m.notes.viewed.get(box) if box and box.python_type is VALUES_VIEW else None
    if owner and len(owner.shapes) == 1 and (entries := call.m.entries(owner.shapes[0])):
        return (held for key, held in entries.fields.items() if key not in entries.optional)
    return items.exact or ()


@model("str.join")
def _join(call: LibraryCall) -> Value:
    m, items = call.m, call.items(1)
    provenance = m.provenance_of(call.value(0), items.element).under(call.value(1).provenance.control)
    given, glue = call.at(1), call.value(0).constant
    if glue and not str(glue.value).strip() and items.exact is None and is_json_text(items.element):
        return items.element  # The blocks of a reply, of which there is one as a rule.
    if glue and not {"\n", ","}.isdisjoint(str(glue.value)):
        note_as_line(m, items.element, None, "joined to the next")
    if (
        len(given.value.shapes) == 1
        and (entries := m.entries(given.value.shapes[0]))
        and entries.declared
        and entries.is_closed
    ):
        keys = Misuse(given.site, m.freeze(given.value, given.site), Mistake.ENVELOPE_AS_ROWS, "joined by its keys")
        provenance = foresee(m, keys, provenance)
    if items.exact is not None and (
        texts := folded(lambda glue, *parts: glue.join(parts), [call.value(0), *items.exact])
    ):
        return join_all(constant(text, provenance) for text in texts)
    for part in (items.element, *_surely_among(call, call.at(1).value, items)):
        if trial(m, lambda each: "".join([each]), [part]) == []:
            return fail(
                m,
                m.opened(part),
                call.at(1).site,
                "joined as if it were a string",
                remedy="turn each element into text first, as in `map(str, ...)`",
            )
    return Value((STR,), provenance)
