"""The tests by which a program tells the alternatives of a union apart."""

from collections.abc import Iterator
from dataclasses import dataclass

from contractcheck.shapes.shape import Record
from contractcheck.testing.values.arms import Arm, arms_of
from contractcheck.testing.writing.literals import literal


@dataclass(frozen=True)
class Guard:
    holds: str
    fails: str
    # The same test as a `case` pattern, where there is one.
    pattern: str | None = None


def can_tell_apart(arm: Arm, arms: tuple[Arm, ...]) -> bool:
    return not arm.is_null and arm.cls is not None and (len(arms) == 1 or bool(guards("value", arm, arms)))


def guards(code: str, arm: Arm, arms: tuple[Arm, ...]) -> list[Guard]:
    """Each is true only if the value is `arm`."""
    others = [other for other in arms if other is not arm]
    if any(other.cls is None for other in others):
        return []
    alike = [other for other in others if other.cls is arm.cls or _are_both_numeric(arm, other)]
    if object in {each.cls for each in arms}:  # A program has no name for the class.
        return [Guard(f"{code} is not None", f"{code} is None")] if all(other.is_null for other in others) else []
    kind = "(int, float)" if arm.cls is float else getattr(arm.cls, "__name__", "")
    is_kind = f"isinstance({code}, {kind})"
    if not alike:
        by_kind = Guard(is_kind, f"not {is_kind}", f"{kind}()" if kind in ("str", "list", "dict") else None)
        if not all(other.is_null for other in others):
            return [by_kind]
        by_truth = [] if arm.cls is bool else [Guard(code, f"not {code}")]
        return [Guard(f"{code} is not None", f"{code} is None"), *by_truth, by_kind]
    records = [other.shape for other in alike if isinstance(other.shape, Record)]
    if not isinstance(arm.shape, Record) or len(records) < len(alike):
        return []
    found = list(_by_field(code, arm.shape, records))
    if len(alike) == len(others):
        return found
    first = code if all(other.is_null or other in alike for other in others) else is_kind
    return [Guard(f"{first} and {each.holds}", f"not {first} or {each.fails}", each.pattern) for each in found]


def _are_both_numeric(one: Arm, other: Arm) -> bool:
    return {one.cls, other.cls} <= {bool, int, float}


def _by_field(code: str, record: Record, others: list[Record]) -> Iterator[Guard]:
    for key in (key for key in record.fields if key in record.required):
        name, tags = literal(key), _tags(record, key)
        if len(tags) == 1 and all(_tags(other, key) and tags[0] not in _tags(other, key) for other in others):
            tag = literal(tags[0])
            yield Guard(f"{code}[{name}] == {tag}", f"{code}[{name}] != {tag}", f"{{{name}: {tag}}}")
            yield Guard(f"{code}.get({name}) == {tag}", f"{code}.get({name}) != {tag}")
        elif all(key not in other.fields and other.rest is None for other in others):
            yield Guard(f"{name} in {code}", f"{name} not in {code}", f"{{{name}: _}}")


def _tags(record: Record, key: object) -> tuple[object, ...]:
    """The values that a field is bound to have; none if it may be missing, or anything else."""
    arms = arms_of(record.fields[key]) if key in record.required and key in record.fields else ()
    return arms[0].choices if len(arms) == 1 else ()
