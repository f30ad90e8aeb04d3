"""Further modules whose functions take and give plain values."""

import time
from datetime import UTC
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePosixPath
from uuid import UUID
from zoneinfo import ZoneInfo

from contractcheck.dataflow.domain.heap import Entries, Items
from contractcheck.dataflow.domain.provenance import Opaque
from contractcheck.dataflow.domain.values import NONE_VALUE, Value
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.pure import (
    BYTES,
    DATETIME,
    DURATION,
    Table,
    check_arguments,
    declare,
    declare_unchecked,
)
from contractcheck.dataflow.python.catalogue import real_object
from contractcheck.dataflow.python.samples import FLOAT, add_samples, date_text
from contractcheck.shapes.shape import BOOL, INT, NONE, STR, Scalar

DECIMAL, FRACTION, PATH, IDENTIFIER = Scalar(Decimal), Scalar(Fraction), Scalar(type(Path())), Scalar(UUID)

add_samples({type(each): each for each in (Decimal(1), Fraction(1), Path("1"), PurePosixPath("1"), UUID(int=1))})
add_samples({ZoneInfo: UTC})

TABLE: Table = {
    "decimal": [(DECIMAL, "Decimal")],
    "decimal.Decimal": [(DECIMAL, "from_float normalize sqrt copy_abs"), (BOOL, "is_zero is_nan is_finite is_signed")],
    "fractions": [(FRACTION, "Fraction")],
    "fractions.Fraction": [(FRACTION, "limit_denominator from_float from_decimal")],
    "pathlib": [(PATH, "Path"), (Scalar(PurePosixPath), "PurePath PurePosixPath")],
    "pathlib.Path": [
        (PATH, "joinpath with_name with_stem with_suffix relative_to"),
        (STR, "as_posix"),
        (BOOL, "is_absolute is_relative_to match"),
    ],
    "posixpath": [(STR, "basename dirname join normpath"), ([STR, STR], "split splitext"), (BOOL, "isabs")],
    "uuid": [(IDENTIFIER, "uuid3 uuid5")],
    "textwrap": [(STR, "dedent fill indent shorten"), ((list, STR), "wrap")],
    "difflib": [((list, STR), "get_close_matches")],
    "unicodedata": [(STR, "normalize category"), (INT, "combining")],
    "shlex": [(STR, "quote join"), ((list, STR), "split")],
    "calendar": [([INT, INT], "monthrange"), (BOOL, "isleap"), (INT, "weekday")],
    "urllib.parse": [(STR, "quote quote_plus unquote unquote_plus urlencode urljoin")],
}
declare(TABLE, folds=("pathlib", "posixpath", "calendar", "urllib", "textwrap.dedent"))

# These look at the world or wait, or refuse some values of a kind that they take, so they are never tried.
declare_unchecked(
    {
        "time": [(FLOAT, "time perf_counter monotonic process_time mktime"), (INT, "time_ns"), (STR, "ctime asctime")],
        "uuid": [(IDENTIFIER, "UUID uuid1 uuid4")],
        "secrets": [(STR, "token_hex token_urlsafe"), (BYTES, "token_bytes"), (INT, "randbelow")],
        "dateutil.parser": [(DATETIME, "parse isoparse")],
        "zoneinfo": [(Scalar(ZoneInfo), "ZoneInfo")],
        "os": [(STR, "getcwd"), (INT, "getpid"), (NONE, "makedirs mkdir"), ((list, STR), "listdir")],
        "os.environ": [(STR, "__getitem__"), (NONE, "__setitem__ __delitem__")],
        "posixpath": [(BOOL, "exists isfile isdir"), (STR, "abspath expanduser relpath"), (INT, "getsize")],
        "pathlib.Path": [
            (PATH, "cwd home resolve absolute expanduser"),
            (BOOL, "exists is_file is_dir"),
            (NONE, "mkdir touch unlink"),
        ],
        **{f"calendar.{name}": [(STR, "__getitem__")] for name in ("day_name", "day_abbr", "month_name", "month_abbr")},
    }
)


@model("quantize to_integral_value to_integral", of="decimal.Decimal")
def _quantize(call: LibraryCall) -> Value:
    """Only the numbers are tried, since no sample of text is a way of rounding."""
    numbers = LibraryCall(call.m, call.name, call.positional[: 2 if call.short_name == "quantize" else 1], call.site)
    is_whole = len(numbers.arguments) == 2 or call.short_name != "quantize"
    return (check_arguments(numbers, real_object(call.name)) if is_whole else None) or call.gives(DECIMAL)


@model("os.getenv", "os.environ.get", "os.environ.pop")
def _variable(call: LibraryCall) -> Value:
    found = Value((STR,), call.m.provenance_of(call.at(0, "key").value).adding(Opaque("the environment")))
    return found.join(call.optional(1, "default") or NONE_VALUE)


@model("dateutil.relativedelta.relativedelta")
def _period(call: LibraryCall) -> Value:
    """One that is given by its parts is there to be added to a date, as a `timedelta` is."""
    if call.positional:
        raise NotModelled
    return call.gives(DURATION)


@model("time.sleep")
def _sleep(call: LibraryCall) -> Value:
    return check_arguments(call, lambda seconds: 0.0 + seconds) or NONE_VALUE


@model("time.strftime")
def _strftime(call: LibraryCall) -> Value:
    layout = LibraryCall(call.m, call.name, [call.at(0)], call.site)
    if failure := check_arguments(layout, lambda text: "" + text):
        return failure
    pattern = call.value(0).constant
    call.given(1)
    return Value((date_text(pattern.value) if pattern else STR,), call.provenance.adding(Opaque("the clock")))


@model("localtime gmtime strptime", of="time")
def _moment(call: LibraryCall) -> Value:
    if call.short_name == "strptime" and (failure := check_arguments(call, lambda *texts: "".join(texts))):
        return failure
    number = Value((INT,), call.provenance.adding(Opaque("the clock")))
    return call.new_record("time.struct_time", dict.fromkeys(time.struct_time.__match_args__, number))


@model("urlparse urlsplit", of="urllib.parse")
def _address(call: LibraryCall) -> Value:
    parts = (
        "scheme netloc path params query fragment"
        if call.short_name == "urlparse"
        else "scheme netloc path query fragment"
    )
    failure = check_arguments(call, real_object(call.name))
    return failure or call.new_record("urllib.parse.ParseResult", dict.fromkeys(parts.split(), call.gives(STR)))


@model("urllib.parse.parse_qs")
def _query(call: LibraryCall) -> Value:
    text = call.gives(STR)
    rest = call.new(list, Items(None, text), many=True)
    return check_arguments(call, real_object(call.name)) or call.new(dict, Entries(rest_key=text, rest=rest))
