"""Pure functions on text, numbers and dates. The table says what each gives; CPython says what each accepts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta, timezone
from functools import partial
from time import struct_time
from types import NoneType
from typing import Any

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.provenance import Opaque, Output, ProgramLiteral, Provenance, Taint
from contractcheck.dataflow.domain.values import Value, constant, join_all
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model
from contractcheck.dataflow.library.text import Encoded
from contractcheck.dataflow.python.catalogue import real_object
from contractcheck.dataflow.python.failures import doubt, fail, is_json_text
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.operators import scalars
from contractcheck.dataflow.python.samples import FLOAT, date_text, folded, trial
from contractcheck.shapes.shape import BOOL, INT, NUMBER, STR, Scalar, Shape

# A shape; or a container's class with the shape of any element; or the shapes of a tuple.
ResultShape = Shape | tuple[type, Shape] | list[Shape]
Table = dict[str, list[tuple[ResultShape, str]]]

BYTES, DATE, DATETIME, TIME, DURATION = Scalar(bytes), Scalar(date), Scalar(datetime), Scalar(time), Scalar(timedelta)

_MOMENT: list[tuple[ResultShape, str]] = [(STR, "isoformat strftime ctime"), (INT, "weekday isoweekday toordinal")]
TABLE: Table = {
    "": [(INT, "int ord"), (FLOAT, "float"), (STR, "chr hex bin oct")],
    "int": [(INT, "bit_length")],
    "float": [(BOOL, "is_integer")],
    "str": [
        (STR, "capitalize casefold center expandtabs ljust lower lstrip removeprefix removesuffix replace rjust"),
        (STR, "rstrip strip swapcase title upper zfill"),
        (BOOL, "startswith endswith isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric"),
        (BOOL, "isprintable isspace istitle isupper"),
        (INT, "count find index rfind rindex"),
        ((list, STR), "split rsplit splitlines"),
        ([STR, STR, STR], "partition rpartition"),
        (BYTES, "encode"),
    ],
    "bytes": [(STR, "decode hex"), (BYTES, "fromhex")],
    "math": [
        (INT, "ceil floor trunc factorial gcd lcm isqrt comb perm"),
        (NUMBER, "sqrt exp log log2 log10 pow fabs fmod fsum prod hypot dist degrees radians"),
        (NUMBER, "sin cos tan asin acos atan atan2 sinh cosh tanh copysign log1p expm1 erf remainder"),
        (BOOL, "isclose isfinite isinf isnan"),
    ],
    "statistics": [
        (NUMBER, "mean fmean stdev pstdev variance pvariance geometric_mean harmonic_mean correlation covariance"),
        ((list, NUMBER), "quantiles"),
    ],
    "datetime": [
        (DATE, "date"),
        (DATETIME, "datetime"),
        (TIME, "time"),
        (DURATION, "timedelta"),
        (Scalar(timezone), "timezone"),
    ],
    "datetime.date": [*_MOMENT, (DATE, "today fromisoformat fromtimestamp fromordinal fromisocalendar replace")],
    "datetime.datetime": [
        *_MOMENT,
        (DATETIME, "now today fromisoformat fromtimestamp fromordinal strptime combine replace astimezone"),
        (DATE, "date"),
        (TIME, "time"),
        (NUMBER, "timestamp"),
    ],
    "datetime.time": [(STR, "isoformat strftime"), (TIME, "fromisoformat replace")],
    "datetime.timedelta": [(NUMBER, "total_seconds")],
    "re": [(STR, "escape")],
    "base64": [(BYTES, "b64encode b64decode urlsafe_b64encode urlsafe_b64decode")],
    "string": [(STR, "capwords")],
    "html": [(STR, "escape unescape")],
    "fnmatch": [(BOOL, "fnmatch fnmatchcase")],
}
_READS_THE_CLOCK = frozenset({"now", "today"})
# Their cost grows with an integer argument, or their result depends on the machine.
_NEVER_FOLDED = frozenset(
    "center ljust rjust zfill expandtabs factorial comb perm fromtimestamp timestamp astimezone encode decode".split()
)
_REFUSALS = (TypeError, AttributeError)
_KEEPS_CONTENT = {"encode": bytes, "decode": str, "strip": str, "rstrip": str}
# On other input these give another class (bytes, Decimal), so the table holds only where samples confirm it.
_FOLLOWS_ITS_INPUT = ("statistics.", "posixpath.", "math.prod", "re.escape", "urllib.")


def check_arguments(call: LibraryCall, function: Callable[..., object]) -> Value | None:
    """The failure, if CPython refuses these kinds of argument whatever their values."""
    m, action = call.m, f"passed to `{call.short_name}`"
    if call.has_spread or not all(argument.certain for argument in call.arguments):
        return None
    if (
        accepted := trial(m, _by_position(call, function), [argument.value for argument in call.arguments], _REFUSALS)
    ) != []:
        for argument in call.arguments:
            doubt(m, value := m.opened(argument.value), argument.site, action)
            if accepted or value.unknown:
                call.seen.add(id(argument))
        return None

    def suspicion(argument: Passed) -> tuple[bool, bool, bool, bool]:
        value = m.opened(argument.value)
        is_container = any(isinstance(shape, Box) for shape in value.shapes)
        is_text = all(shape.python_type is str for shape in value.shapes)
        return value.provenance.has(Taint), is_container, not is_text, value.provenance.has(Output)

    if not call.arguments:
        return None
    call.takes_any_data()  # A call that surely raises reads nothing, so nothing is left open.
    suspect = max(reversed(call.arguments), key=suspicion)
    return fail(m, m.opened(suspect.value), suspect.site, action)


def _by_position(call: LibraryCall, function: Callable[..., object]) -> Callable[..., object]:
    keywords = [argument.keyword for argument in call.arguments]

    def apply(*values: object) -> object:
        pairs = list(zip(keywords, values, strict=True))
        return function(*(value for key, value in pairs if key is None), **{key: value for key, value in pairs if key})

    return apply


def _apply(call: LibraryCall, result: ResultShape, folds: bool) -> Value:
    function, provenance = real_object(call.name), call.provenance
    values = [call.m.opened(argument.value) for argument in call.arguments]
    if call.short_name in _READS_THE_CLOCK:
        provenance = provenance.adding(Opaque("the clock"))
    elif folds and _can_fold(call, values) and (results := folded(_by_position(call, function), values)):
        return join_all(_lifted(call, each, provenance) for each in results)
    if failure := check_arguments(call, function):
        return failure
    if call.m.tries:  # It may raise, and so serve as a test of its arguments.
        call.m.notes.vetted.update(provenance.of_kind(ProgramLiteral))
    if call.short_name in _KEEPS_CONTENT and len(values) == 1 and all(isinstance(s, Encoded) for s in values[0].shapes):
        return Value(
            tuple(replace(s, cls=_KEEPS_CONTENT[call.short_name]) for s in values[0].shapes if isinstance(s, Encoded)),
            provenance,
        )
    if call.name in ("str.strip", "str.rstrip", "str.lstrip") and len(values) == 1 and is_json_text(values[0]):
        return values[0]
    if call.name.startswith(_FOLLOWS_ITS_INPUT) and not _is_plain(call, values):
        return harmless(call)
    if call.short_name in ("isoformat", "strftime") and (written := _date_written(call, values)):
        return Value((written,), provenance)
    return _of_shape(call, result, provenance)


def _of_shape(call: LibraryCall, result: ResultShape, provenance: Provenance) -> Value:
    if isinstance(result, Shape):
        return Value((result,), provenance)
    if isinstance(result, list):
        return call.new_tuple(Value((part,), provenance) for part in result)
    return call.new(result[0], Items(None, Value((result[1],), provenance)))


def _date_written(call: LibraryCall, values: list[Value]) -> Shape | None:
    if not call.name.startswith("datetime.date") or call.has_spread:
        return None
    if call.short_name == "isoformat":
        return Scalar(str, "date-time" if "datetime.datetime" in call.name else "date")
    return date_text(str(values[1].constant.value)) if len(values) == 2 and values[1].constant else None


def _can_fold(call: LibraryCall, values: list[Value]) -> bool:
    if call.has_spread:
        return False
    if call.short_name == "strftime":  # A width, as in `%9999Y`, is the only way to make it costly.
        return all(
            not any(c.isdigit() for c in v.constant.value)
            for v in values
            if v.constant and isinstance(v.constant.value, str)
        )
    return call.short_name not in _NEVER_FOLDED


def _is_plain(call: LibraryCall, values: list[Value]) -> bool:
    parts = [
        content.element
        for value in values
        for s in value.shapes
        if isinstance(s, Box) and isinstance(content := call.m.content(s), Items)
    ]
    return all(
        isinstance(s, Box) or s.python_type in (str, int, float, bool, type(None))
        for value in (*values, *parts)
        for s in value.shapes
    )


def _lifted(call: LibraryCall, result: Any, provenance: Provenance) -> Value:
    if isinstance(result, list | tuple):
        return call.new(type(result), Items.of(constant(each, provenance) for each in result)).with_provenance(
            provenance
        )
    return constant(result, provenance)


def rows_of(table: Table) -> Iterator[tuple[str, ResultShape]]:
    for owner, groups in table.items():
        yield from ((f"{owner}.{name}".lstrip("."), result) for result, names in groups for name in names.split())


def declare(table: Table, folds: tuple[str, ...] = ("",)) -> None:
    """Only the functions whose names start as one of `folds` are run on the program's constants."""
    for name, result in rows_of(table):
        model(name)(partial(_apply, result=result, folds=name.startswith(folds)))


def declare_unchecked(table: Table) -> None:
    """For functions that must never be run. What they give may come from anywhere."""

    def apply(call: LibraryCall, result: ResultShape) -> Value:
        call.m.recorder.consume(call.provenance.influences)
        return _of_shape(call, result, call.provenance.adding(Opaque(f"`{call.name}`")))

    for name, result in rows_of(table):
        model(name)(partial(apply, result=result))


declare(TABLE)
declare_unchecked(
    {
        "": [(STR, "input"), (INT, "hash")],
        "str": [(STR, "translate")],
        "datetime.datetime": [(DATETIME, "utcnow utcfromtimestamp")],
    }
)


@model("isocalendar timetuple", of="datetime.date")
@model("isocalendar timetuple", of="datetime.datetime")
def _date_parts(call: LibraryCall) -> Value:
    parts = ("year", "week", "weekday") if call.short_name == "isocalendar" else struct_time.__match_args__
    return call.new_record("time.struct_time", dict.fromkeys(parts, call.gives(INT)))


@model("abs", "round", "pow", "divmod")
def _arithmetic(call: LibraryCall) -> Value:
    if (
        call.name in ("abs", "round")
        and call.positional
        and not call.has_spread
        and (found := special(call.m, call.name, call.at(0), call.site))
    ):
        return found
    values = [call.m.opened(argument.value) for argument in call.arguments]
    function = real_object(call.name)
    is_cheap = call.name != "pow" and all(
        not v.constant or not isinstance(v.constant.value, int) or abs(v.constant.value) < 100 for v in values[1:]
    )
    if is_cheap and not call.has_spread and (results := folded(_by_position(call, function), values)):
        return join_all(_lifted(call, each, call.provenance) for each in results)
    if failure := check_arguments(call, function):
        return failure
    if not values:
        raise NotModelled
    if not all(shape.python_type in (int, float, bool, NoneType) for value in values for shape in value.shapes):
        results = None if call.has_spread else trial(call.m, _by_position(call, function), values)
        return scalars(results, call.provenance) if results and call.name != "divmod" else harmless(call)
    is_whole = all(s.python_type is not float for value in values for s in value.shapes) and call.name != "pow"
    number = call.gives(INT if is_whole or (call.name == "round" and len(values) == 1) else NUMBER)
    return call.new_tuple([number, number]) if call.name == "divmod" else number


@model("bytes")
def _bytes(call: LibraryCall) -> Value:
    is_text = len(call.arguments) > 1
    return (check_arguments(call, lambda text, *_, **__: "" + text) if is_text else None) or call.gives(BYTES)
