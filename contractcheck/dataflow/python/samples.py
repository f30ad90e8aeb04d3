"""Asks CPython itself whether an operation accepts some kinds of value, by trying it on small samples.

Only the standard library's own pure functions are run, on samples and on small constants; never the candidate.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import islice, product

from contractcheck.dataflow.domain.heap import ITEMS_VIEW, ITERATOR, KEYS_VIEW, VALUES_VIEW, Box, Entries, Items
from contractcheck.dataflow.domain.values import Value, constant
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.quiet import quietly
from contractcheck.shapes.shape import OTHER_DATE_FORMAT, STR, Const, Scalar, Shape

MAX_TRIALS = 48
MAX_TEXT = 4000
MAX_INTEGER = 10**30


class _Float(Scalar):
    __slots__ = ()

    def describe(self) -> str:
        return "a float"


# Surely no integer, as what `/` gives. A schema's `number` may be either.
FLOAT = _Float(float)

_SAMPLES: dict[object, tuple[object, ...]] = {
    type(None): (None,),
    str: ("1",),
    bytes: (b"1",),
    bool: (True,),
    int: (1,),
    float: (1.0, 1),
    FLOAT: (1.0,),
    datetime: (datetime(2001, 1, 1),),
    date: (date(2001, 1, 1),),
    time: (time(1),),
    timedelta: (timedelta(1),),
    timezone: (UTC,),
    re.Pattern: (re.compile("1"),),
    re.Match: (re.match("1", "1"),),
}


class _Stream:
    """Stands in for an iterator, and can be tried more than once."""

    def __init__(self, elements: list[object]) -> None:
        self.elements = elements

    def __iter__(self) -> Iterator[object]:
        return iter(self.elements)


_BUILDERS: dict[type, Callable[[list[object]], object]] = {
    list: list,
    tuple: tuple,
    set: set,
    frozenset: frozenset,
    range: lambda _: range(1),
    ITERATOR: _Stream,
    KEYS_VIEW: lambda elements: dict.fromkeys(elements).keys(),
    VALUES_VIEW: lambda elements: dict(enumerate(elements)).values(),
    ITEMS_VIEW: lambda _: {"1": 1}.items(),
}


def samples_of(m: Machine, value: Value, depth: int = 0) -> list[object] | None:
    """A sample of each kind that the value may be; None if one kind has no sample."""
    found: list[object] = []
    for kind in dict.fromkeys(map(_kind_of, m.opened(value, objects=True).shapes)):
        samples = _container_samples(m, kind, depth) if isinstance(kind, Box) else _SAMPLES.get(kind)
        if samples is None:
            return None
        found += samples
    return found or None


def is_float(shape: Shape) -> bool:
    return shape is FLOAT or (type(shape) is Const and type(shape.value) is float)


def _kind_of(shape: Shape) -> object:
    return shape if type(shape) is Box else FLOAT if is_float(shape) else shape.python_type


def add_samples(samples: Mapping[type, object]) -> None:
    _SAMPLES.update({cls: (sample,) for cls, sample in samples.items()})


def shape_of_attribute(cls: type, name: str) -> Shape | None:
    return shape_of_result(getattr(_SAMPLES[cls][0], name, None)) if cls in _SAMPLES else None


def _container_samples(m: Machine, box: Box, depth: int) -> Sequence[object] | None:
    content = m.content(box)
    if isinstance(content, Entries):
        # The keys of a tool's record are strings; an empty dict is accepted wherever any dict is.
        return [{"1": 1} if content.declared and not content.declared[1].keys else {}] if box.cls is dict else None
    if not isinstance(content, Items) or box.cls not in _BUILDERS:
        return None
    elements = samples_of(m, content.element, depth + 1) if depth < 2 else None
    try:
        return [_BUILDERS[box.cls](each) for each in ([[element] for element in elements] if elements else [[]])]
    except TypeError:
        return None


def trial(
    m: Machine,
    operation: Callable[..., object],
    operands: Sequence[Value],
    refusals: tuple[type[Exception], ...] = (TypeError,),
) -> list[object] | None:
    """The results on the samples that are accepted: none if all are refused, None if that cannot be told."""
    options = []
    for operand in operands:
        if (samples := samples_of(m, operand)) is None:
            return None
        options.append(samples)
    combinations = list(islice(product(*options), MAX_TRIALS + 1))
    if len(combinations) > MAX_TRIALS:
        return None
    results = []
    for combination in combinations:
        try:
            results.append(operation(*combination))
        except refusals:
            continue
        except Exception:  # The kinds were accepted, and only the sample's value was not.
            return None
    return results


def folded(operation: Callable[..., object], operands: Sequence[Value]) -> list[object] | None:
    """The real results, when every operand is one of a few constants and the results stay small."""
    options = []
    for operand in operands:
        constants = [shape.value for shape in operand.shapes if isinstance(shape, Const) and _can_fold(shape.value)]
        if not constants or len(constants) < len(operand.shapes):
            return None
        options.append(constants)
    combinations = list(islice(product(*options), 9))
    if len(combinations) < 9:
        with suppress(Exception):
            results = [operation(*combination) for combination in combinations]
            return results if all(map(is_small, results)) else None
    return None


def _can_fold(value: object) -> bool:
    """The member of an enum whose own method makes its text would be shown in another way here."""
    return is_small(value) and not getattr(value, "has_own_text", False)


def is_small(value: object) -> bool:
    if isinstance(value, str | bytes | list | tuple):
        return len(value) <= MAX_TEXT
    # NaN is not equal to itself, so a loop over it would never settle.
    return abs(value) <= MAX_INTEGER if isinstance(value, int | float) else True


def shape_of_result(result: object) -> Shape | None:
    return Scalar(type(result)) if type(result) in _SAMPLES and result is not None else None


def date_text(pattern: str) -> Shape:
    """What `strftime` writes, with the JSON Schema format that it has."""
    # A width, as in `%9999Y`, is the only way to make it costly.
    is_cheap = not any(map(str.isdigit, pattern))
    texts = folded(datetime(2001, 11, 23, 4, 5, 6).strftime, [constant(pattern)]) if is_cheap else None
    if not texts:
        return STR
    day, _, rest = str(texts[0]).partition("2001-11-23")
    return Scalar(str, OTHER_DATE_FORMAT if day else "date-time" if rest else "date")


def compiled(pattern: str) -> re.Pattern[str] | None:
    with suppress(re.error, RecursionError, OverflowError), quietly():
        return re.compile(pattern) if len(pattern) <= MAX_TEXT else None
    return None
