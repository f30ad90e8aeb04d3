"""Whether an argument has a value that a rubric gives: yes, no, or None where that cannot be told."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from contractcheck.dataflow.domain.provenance import Output, ProgramLiteral
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ToolCall
from contractcheck.dataflow.graph import CallGraph
from contractcheck.dataflow.python.comparisons import may_equal
from contractcheck.dataflow.python.kinds import unanimous
from contractcheck.english.moments import is_same_moment, readings_of
from contractcheck.english.text import Text
from contractcheck.english.words import listing, names
from contractcheck.registry.contracts import general
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import Parameter
from contractcheck.shapes.fit import Fit, fit, undecided_fit
from contractcheck.shapes.paths import ANY_KEY, Path
from contractcheck.shapes.schema import Schema
from contractcheck.shapes.shape import Array, Const, Known, Record, Shape, Slot, Unknown, literal_text

_LIMITS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern"}
    | {"format", "uniqueItems", "minItems", "maxItems", "not", "if"}
)
# Each key that stands for a kind of value, with how a message says it.
MATCHERS = {"$contains": "text that holds {}", "$like": "text like {}", "$date": "{} in any spelling", "$any": "{}"}


class Wanted:
    """A value, or a matcher such as `{"$contains": "late"}`. Raises `ValueError` for a matcher that is ill-formed."""

    def __init__(self, value: object, has_matchers: bool = False) -> None:
        self.value, self.matcher = value, None
        if has_matchers and isinstance(value, dict) and len(value) == 1 and str(*value).startswith("$"):
            ((self.matcher, self.value),) = value.items()
            if self.matcher not in MATCHERS:
                raise ValueError(f"`{self.matcher}` is no matcher; they are {', '.join(MATCHERS)}")
            parts = self.parts
            if not parts or (self.matcher != "$any" and any(isinstance(each, list | dict) for each in parts)):
                raise ValueError(f"`{self.matcher}` takes a text, or a list of texts")
            if self.matcher == "$date" and not all(readings_of(str(each)) for each in parts):
                raise ValueError(f"{literal_text(self.value)} is no date or time; write it as 2030-01-31 or 09:30")
        self._options = [Wanted(each, has_matchers) for each in self.parts] if self.matcher == "$any" else []

    @property
    def parts(self) -> list[object]:
        return self.value if isinstance(self.value, list) else [self.value]

    def __str__(self) -> str:
        if self.matcher is None:
            return names([literal_text(self.value)])
        if self._options:
            return listing(map(str, self._options), "or")
        shown = names(map(literal_text, self.parts), "and" if self.matcher == "$contains" else "or")
        return MATCHERS[self.matcher].format(shown)

    def holds_of(self, value: Slot) -> bool | None:
        if self.matcher is None:
            return equals(value, self.value)
        if self.matcher == "$any":
            return any_of(each.holds_of(value) for each in self._options)
        if self.matcher == "$contains":
            return all_of(_contains(value, str(each)) for each in self.parts)
        test = is_same_moment if self.matcher == "$date" else _is_like
        return unanimous(
            any_of(test(str(shape.value), str(each)) for each in self.parts) if isinstance(shape, Const) else None
            for shape in value.shapes
        )

    def accepts(self, value: object) -> bool | None:
        """The same of a value at run time."""
        return self.holds_of(known(value))


def known(value: object) -> Known:
    if isinstance(value, list | tuple):
        return Known((Array(tuple(map(known, value)), None, len(value)),))
    if isinstance(value, dict):
        return Known((Record({key: known(held) for key, held in value.items()}, frozenset(value), None),))
    return Known((Const(value) if isinstance(value, str | int | float | None) else Unknown("it is an object"),))


def _is_like(text: str, template: str) -> bool:
    return fnmatchcase(text.casefold(), template.casefold().replace("[", "[[]"))


def _contains(value: Slot, part: str) -> bool | None:
    def is_in(text: object) -> bool:
        return part.casefold() in str(text).casefold() or Text(str(text)).has_text(part)

    def of_shape(shape: Shape) -> bool | None:
        if isinstance(shape, Const):
            return is_in(shape.value)
        if isinstance(shape, Array):
            return any_of([*(_contains(each, part) for each in shape.prefix), None if shape.rest else False])
        literals = value.provenance.of_kind(ProgramLiteral) if isinstance(value, Snapshot) else []
        return any(is_in(each.value) for each in literals) or None

    return unanimous(map(of_shape, value.shapes))


def values_passed(call: ToolCall, parameter: Parameter, path: Path = ()) -> list[Snapshot]:
    given = [argument.value for argument in call.arguments if argument.parameter is parameter]
    if not path:
        return given
    return [
        part.below(path[len(at) :])
        for value in given
        for at, part in value.parts()
        if general(at)[: len(path)] == general(path)[: len(at)]
    ]


def slots_at(value: Slot, path: Path) -> list[Slot]:
    """All that may stand at `path` inside the value."""
    if not path:
        return [value]
    inner: list[Slot | None] = []
    for shape in value.shapes:
        if isinstance(shape, Record):
            inner += (
                [*shape.fields.values(), shape.rest] if path[0] == ANY_KEY else [shape.fields.get(path[0], shape.rest)]
            )
        elif isinstance(shape, Array):
            at = path[0]
            inner += (
                [shape.prefix[at]] if isinstance(at, int) and at < len(shape.prefix) else [*shape.prefix, shape.rest]
            )
        elif isinstance(shape, Unknown):
            inner.append(Known((shape,)))
    return [found for slot in inner if slot for found in slots_at(slot, path[1:])]


def proven_fit(value: Slot, schema: Schema) -> Fit:
    """`fit` lets any number pass a bound and any text a pattern, which suits a signature but not a policy."""
    found = fit(value, schema)
    limit = next(_limits_in(schema.document.root), None) if found.holds and not _is_spelt_out(value) else None
    return undecided_fit(f"it may not meet the schema's `{limit}`") if limit else found


def _limits_in(node: object) -> Iterator[str]:
    for key, inner in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield from [key] if key in _LIMITS else _limits_in(inner)


def _is_spelt_out(value: Slot) -> bool:
    def of_shape(shape: Shape) -> bool:
        if isinstance(shape, Array | Record):
            parts = shape.prefix if isinstance(shape, Array) else shape.fields.values()
            return shape.rest is None and all(
                isinstance(each, Snapshot | Known) and _is_spelt_out(each) for each in parts
            )
        return isinstance(shape, Const)

    return all(map(of_shape, value.shapes))


def echoed(output: Output, graph: CallGraph) -> Snapshot | None:
    """The argument that a result gives back, as `get_order("A-1")` does in its `order_id` or its `id`."""
    name = str(output.path[0]) if len(output.path) == 1 else None
    for call in graph.calls_at(output.call) if name and output.call.tool.effect is Effect.READ else ():
        given = [each.value for each in call.arguments if each.name == name or each.name.endswith(f"_{name}")]
        if len(given) == len(call.arguments) == 1:
            return given[0]
    return None


def _as_given(value: Snapshot, graph: CallGraph) -> Snapshot:
    outputs = value.provenance.outputs if value.provenance.copied and len(value.provenance.origins) == 1 else []
    return (outputs and echoed(outputs[0], graph)) or value


def has_value(call: ToolCall, parameter: Parameter, path: Path, choices: list[Wanted], graph: CallGraph) -> bool | None:
    """Whether what is passed is one of `choices`. An argument that is left out has its default."""
    given = values_passed(call, parameter, path)
    if (
        call.open_reason
        or not call.is_well_formed
        or any(a.parameter is parameter and not a.is_judged for a in call.arguments)
    ):
        return None
    if parameter.is_variadic and len(choices) == 1 and not choices[0].matcher and isinstance(choices[0].value, list):
        return _same_elements(given, choices[0].value) if all(value.constant for value in given) else None
    if not given and not path:
        defaults = parameter.schema.values_of("default")
        if defaults:
            return any_of(choice.accepts(defaults[0]) for choice in choices)
        return True if parameter.is_variadic else None
    outcomes = [any_of(choice.holds_of(_as_given(value, graph)) for choice in choices) for value in given]
    return False if False in outcomes or not outcomes else unanimous(outcomes)


def equals(value: Slot, wanted: object) -> bool | None:
    return unanimous(_shape_equals(shape, wanted) for shape in value.shapes)


def _shape_equals(shape: Shape, wanted: object) -> bool | None:
    if isinstance(shape, Unknown):
        return None
    if isinstance(wanted, list):
        if not isinstance(shape, Array):
            return False
        return None if shape.rest else _same_elements(shape.prefix, wanted)
    if isinstance(wanted, dict):
        if not isinstance(shape, Record):
            return False
        outcomes = [
            equals(shape.fields[key], held) if key in shape.fields else None if shape.rest else False
            for key, held in wanted.items()
        ]
        return all_of(outcomes)
    if not isinstance(shape, Const):
        return None if may_equal(shape, Const(wanted)) else False
    if isinstance(shape.value, float | int) and isinstance(wanted, float | int):
        return abs(shape.value - wanted) <= 1e-9 * max(abs(wanted), 1)
    if shape.value == wanted:
        return True
    # Whether letter case matters, or how a date is spelt, is the tool's business.
    given, meant = str(shape.value), str(wanted)
    is_respelt = given.casefold() == meant.casefold() or (
        readings_of(meant) and readings_of(given) and is_same_moment(given, meant) is not False
    )
    return None if is_respelt else False


def _same_elements(given: Iterable[Slot], wanted: list[object]) -> bool | None:
    """In any order: which order a tool's list is in rarely matters, and a miss is better than a false alarm."""
    slots = list(given)
    outcomes = [any_of(equals(slot, each) for slot in slots) for each in wanted]
    return False if len(slots) != len(wanted) or False in outcomes else None if None in outcomes else True


def all_of(outcomes: Iterable[bool | None]) -> bool | None:
    found = list(outcomes)
    return False if False in found else None if None in found else True


def any_of(outcomes: Iterable[bool | None]) -> bool | None:
    found = list(outcomes)
    return True if True in found else None if None in found else False
