"""Pure functions on text, numbers and dates. The table says what each gives; CPython says what each accepts."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from typing import Any

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.provenance import Opaque, Output, ProgramLiteral, Provenance, Taint
from contractcheck.dataflow.domain.values import Value, constant, join_all
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, harmless, model, module_model
from contractcheck.dataflow.python.catalogue import real_object
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.dataflow.python.samples import folded, trial
from contractcheck.shapes.shape import BOOL, INT, NUMBER, OTHER_DATE_FORMAT, STR, Scalar, Shape

# A shape; or a container's class with the shape of any element; or the shapes of a tuple.
ResultShape = Shape | tuple[type, Shape] | list[Shape]

BYTES, DATE, DATETIME, TIME, DURATION = Scalar(bytes), Scalar(date), Scalar(datetime), Scalar(time), Scalar(timedelta)

_MOMENT: list[tuple[ResultShape, str]] = [(STR, "isoformat strftime ctime"), (INT, "weekday isoweekday toordinal")]
TABLE: dict[str, list[tuple[ResultShape, str]]] = {
    "": [(INT, "int ord"), (NUMBER, "float"), (STR, "chr hex bin oct")],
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
        (NUMBER, "sin cos tan asin acos atan atan2"),
        (BOOL, "isclose isfinite isinf isnan"),
    ],
    "statistics": [(NUMBER, "mean fmean stdev pstdev variance pvariance geometric_mean harmonic_mean")],
    "datetime": [
        (DATE, "date"),
        (DATETIME, "datetime"),
        (TIME, "time"),
        (DURATION, "timedelta"),
        (Scalar(timezone), "timezone"),
    ],
    "datetime.date": [*_MOMENT, (DATE, "today fromisoformat fromtimestamp fromordinal replace")],
    "datetime.datetime": [
        *_MOMENT,
        (DATETIME, "now today fromisoformat fromtimestamp strptime combine replace astimezone"),
        (DATE, "date"),
        (TIME, "time"),
        (NUMBER, "timestamp"),
    ],
    "datetime.time": [(STR, "isoformat strftime"), (TIME, "fromisoformat replace")],
    "datetime.timedelta": [(NUMBER, "total_seconds")],
    "calendar": [([INT, INT], "monthrange"), (BOOL, "isleap")],
    "re": [(STR, "escape")],
    "base64": [(BYTES, "b64encode b64decode urlsafe_b64encode urlsafe_b64decode")],
    "html": [(STR, "escape unescape")],
    "fnmatch": [(BOOL, "fnmatch fnmatchcase")],
    "posixpath": [(STR, "basename dirname join normpath"), ([STR, STR], "split splitext")],
    "urllib.parse": [(STR, "quote quote_plus unquote urlencode urljoin")],
}
_READS_THE_CLOCK = frozenset({"now", "today", "utcnow"})
# Their cost grows with an integer argument, or their result depends on the machine.
_NEVER_FOLDED = frozenset(
    "center ljust rjust zfill expandtabs factorial comb perm fromtimestamp timestamp astimezone encode decode".split()
)
# On other input these give another class (bytes, Decimal), so the table holds only where samples confirm it.
_FOLLOWS_ITS_INPUT = ("statistics.", "posixpath.", "math.prod", "re.escape", "urllib.")


def check_arguments(call: LibraryCall, function: Callable[..., object]) -> Value | None:
    """The failure, if CPython refuses these kinds of argument whatever their values."""
    m, action = call.m, f"passed to `{call.short_name}`"
    if call.has_spread or not all(argument.certain for argument in call.arguments):
        return None
    if (accepted := trial(m, _by_position(call, function), [argument.value for argument in call.arguments])) != []:
        if accepted:
            call.takes_anything()
        return None

    def suspicion(argument: Passed) -> tuple[bool, bool, bool, bool]:
        value = m.opened(argument.value)
        is_container = any(isinstance(shape, Box) for shape in value.shapes)
        is_text = all(shape.python_type is str for shape in value.shapes)
        return value.provenance.has(Taint), is_container, not is_text, value.provenance.has(Output)

    if not call.arguments:
        return None
    suspect = max(reversed(call.arguments), key=suspicion)
    return fail(m, m.opened(suspect.value), suspect.site, action)


def _by_position(call: LibraryCall, function: Callable[..., object]) -> Callable[..., object]:
    keywords = [argument.keyword for argument in call.arguments]

    def apply(*values: object) -> object:
        pairs = list(zip(keywords, values, strict=True))
        return function(*(value for key, value in pairs if key is None), **{key: value for key, value in pairs if key})

    return apply


def _apply(call: LibraryCall, result: ResultShape) -> Value:
    function, provenance = real_object(call.name), call.provenance
    values = [call.m.opened(argument.value) for argument in call.arguments]
    if call.short_name in _READS_THE_CLOCK:
        provenance = provenance.adding(Opaque("the clock"))
    elif _can_fold(call, values) and (results := folded(_by_position(call, function), values)):
        return join_all(_lifted(call, each, provenance) for each in results)
    if failure := check_arguments(call, function):
        return failure
    if call.m.tries:  # It may raise, and so serve as a test of its arguments.
        call.m.notes.vetted.update(provenance.of_kind(ProgramLiteral))
    for argument, value in zip(call.arguments, values, strict=True):
        doubt(call.m, value, argument.site, f"passed to `{call.short_name}`")
    if call.name.startswith(_FOLLOWS_ITS_INPUT) and not _is_plain(call, values):
        return harmless(call)
    if call.short_name in ("isoformat", "strftime") and (written := _format_written(call, function, values)):
        return Value((Scalar(str, written),), provenance)
    if isinstance(result, Shape):
        return Value((result,), provenance)
    if isinstance(result, list):
        return call.new_tuple(Value((part,), provenance) for part in result)
    return call.new(result[0], Items(None, Value((result[1],), provenance)))


def _format_written(call: LibraryCall, function: Callable[..., object], values: list[Value]) -> str | None:
    """The JSON Schema format of the text that a date is turned into."""
    if not call.name.startswith("datetime.date") or not _can_fold(call, values):
        return None
    moment = datetime(2001, 11, 23, 4, 5, 6)
    texts = folded(
        _by_position(call, function),
        [constant(moment if "datetime.datetime" in call.name else moment.date()), *values[1:]],
    )
    if not texts or len(texts) > 1:
        return None
    return (
        "date"
        if texts[0] == "2001-11-23"
        else "date-time"
        if str(texts[0]).startswith("2001-11-23")
        else OTHER_DATE_FORMAT
    )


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
        isinstance(s, Box) or s.python_type in (str, int, float, bool)
        for value in (*values, *parts)
        for s in value.shapes
    )


def _lifted(call: LibraryCall, result: Any, provenance: Provenance) -> Value:
    if isinstance(result, list | tuple):
        return call.new(type(result), Items.of(constant(each, provenance) for each in result)).with_provenance(
            provenance
        )
    return constant(result, provenance)


def _register() -> None:
    for owner, groups in TABLE.items():
        for result, members in groups:
            names = [f"{owner}.{member}" if owner else member for member in members.split()]
            model(*names)(lambda call, result=result: _apply(call, result))  # type: ignore[misc]


_register()
module_model(*filter(None, TABLE), "int", "float", "string", "textwrap", "unicodedata", "re.Match", "re.Pattern")(
    harmless
)


@model("abs", "round", "pow", "divmod")
def _arithmetic(call: LibraryCall) -> Value:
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
    if not all(shape.python_type in (int, float, bool) for value in values for shape in value.shapes):
        return harmless(call)
    is_whole = all(s.python_type is not float for value in values for s in value.shapes) and call.name != "pow"
    number = call.gives(INT if is_whole or (call.name == "round" and len(values) == 1) else NUMBER)
    return call.new_tuple([number, number]) if call.name == "divmod" else number
