"""A contract taken apart: each clause says one thing about one place, and knows what it rests on."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from contractcheck.english.words import shortened
from contractcheck.registry.origins import Basis, Origin
from contractcheck.shapes.paths import ANY_ELEMENT, Path, dotted

PARAMETERS, OUTPUTS = "parameters", "outputs"
# The keys of an entry under `inferred` that are about the entry itself.
BASIS_KEYS = ("origin", "sentence", "confirmed")
# The keys whose values name other parameters.
RELATIONS = ("after", "not_before", "only_when", "required_when", "required_unless", "excludes", "keyed_by")
_LONGEST_VALUE = 200
_RANKS = (Origin.DECLARED, Origin.LEARNED, Origin.MODEL, Origin.DESCRIBED)


@dataclass(frozen=True, eq=False)
class Clause:
    # A key of an overlay, and its value there. None says that nothing holds, whatever the description seems to say.
    key: str
    value: Any
    # `PARAMETERS` or `OUTPUTS` with a path; or nothing, for the tool as a whole.
    side: str = ""
    path: Path = ()
    basis: Basis = field(default_factory=Basis)

    @property
    def place(self) -> tuple[str, Path, str]:
        return self.side, self.path, self.key

    @property
    def subject(self) -> str:
        return dotted(self.path).lstrip(".")

    @property
    def listed(self) -> list[Any]:
        """The value's elements or keys, or else the value alone."""
        return list(self.value) if isinstance(self.value, list | tuple | Mapping) else [self.value]

    @property
    def summary(self) -> str:
        """Such as `end: after "start"`, in the overlay's own words."""
        subject = {PARAMETERS: f"{self.subject}: ", OUTPUTS: f"result{dotted(self.path)}: "}.get(self.side, "")
        return f"{subject}{self.key} {shortened(json.dumps(self.value, ensure_ascii=False), _LONGEST_VALUE)}"

    def as_inferred(self) -> dict[str, Any]:
        return {"confirmed": False, "origin": self.basis.origin.value, "sentence": self.basis.sentence} | nested([self])


class Clauses:
    """Those in force for one tool: at each place, the ones of the most trusted origin."""

    def __init__(self, clauses: Iterable[Clause]) -> None:
        places: dict[object, list[Clause]] = {}
        for clause in sorted(clauses, key=lambda each: _RANKS.index(each.basis.origin)):
            same = places.setdefault(clause.place, [])
            if not same or (clause.key == "requires" and _adds_to(same, clause)):
                same.append(clause)
        self._all = [each for same in places.values() for each in same if each.value is not None]
        self._places = {each.place: each for each in self._all}
        self.keys = frozenset(each.key for each in self._all)

    def __iter__(self) -> Iterator[Clause]:
        return iter(self._all)

    def of(self, side: str, keys: Iterable[str]) -> list[Clause]:
        return [] if self.keys.isdisjoint(keys) else [each for each in self if each.side == side and each.key in keys]

    def at(self, side: str, path: Path, key: str) -> Clause | None:
        return self._places.get((side, general(path), key)) if key in self.keys else None


def _adds_to(same: list[Clause], clause: Clause) -> bool:
    return all(each.basis.origin is clause.basis.origin and each.value != clause.value for each in same)


def parse_path(text: str) -> Path:
    """`orders[].id` or `pair[0]`; the empty text is the value itself."""
    steps = re.findall(r"\[(\d{0,9})\]|([^.\[]+)", text)
    return tuple(key or (int(index) if index else ANY_ELEMENT) for index, key in steps)


def general(path: Path) -> Path:
    """A path with its positions left open."""
    return tuple(ANY_ELEMENT if isinstance(step, int) else step for step in path)


def clauses_in(keys: Mapping[str, Any], basis: Basis) -> Iterator[Clause]:
    for key, value in keys.items():
        if key in (PARAMETERS, OUTPUTS):
            for path, said in value.items():
                yield from (Clause(name, each, key, general(parse_path(path)), basis) for name, each in said.items())
        elif key not in (*BASIS_KEYS, "inferred"):
            yield Clause(key, value, basis=basis)


def nested(clauses: Iterable[Clause]) -> dict[str, Any]:
    """What `clauses_in` reads. A later clause wins."""
    keys: dict[str, Any] = {}
    for clause in clauses:
        holder = keys.setdefault(clause.side, {}).setdefault(clause.subject, {}) if clause.side else keys
        holder[clause.key] = clause.value
    return keys
