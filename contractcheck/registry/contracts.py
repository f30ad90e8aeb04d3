"""Contracts that JSON Schema cannot state: written in the registry as `x-contract`, or in an overlay file."""

import pathlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from contractcheck.errors import InputError
from contractcheck.forms import form_faults
from contractcheck.registry.clauses import Clause, clauses_in, nested
from contractcheck.registry.clauses import general as general
from contractcheck.registry.clauses import parse_path as parse_path
from contractcheck.registry.effects import Effect
from contractcheck.registry.origins import Basis, Origin
from contractcheck.shapes.paths import Path as Path
from contractcheck.shapes.paths import dotted

KEYWORD = "x-contract"
OVERLAY_VERSION = 2
FROM_TASK = "task"
SCHEMA_FILE = pathlib.Path(__file__).with_name("overlay.schema.json")
# All that format 1 has. Where they are declared, `Contract` has a field for each.
_FIRST_KEYS = frozenset({"effect", "requires", "returns", "kind", "from"})


@dataclass(frozen=True)
class ValueContract:
    # A name for what the value is, such as "order-id". Values of different kinds never stand in for each other.
    kind: str | None = None
    # Where an argument must come from: "task", or places such as `list_orders.orders[].order_id`.
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Returns:
    """The shape of a tool's results, as learned from some of them."""

    schema: dict[str, Any]
    # Until its owner has confirmed it, a shape gives only warnings.
    confirmed: bool = False
    # Seen in a message, where all results are text: a program may be handed that text, or the value in it.
    maybe_text: bool = False

    def as_json(self) -> dict[str, Any]:
        return {"confirmed": self.confirmed, **({"maybe_text": True} if self.maybe_text else {}), "schema": self.schema}


@dataclass(frozen=True)
class Contract:
    effect: Effect | None = None
    # Tools that must each have been called before.
    requires: tuple[str, ...] = ()
    # By their path: within the arguments, starting with the parameter's name; and within the result.
    parameters: Mapping[Path, ValueContract] = field(default_factory=dict)
    outputs: Mapping[Path, ValueContract] = field(default_factory=dict)
    # The file and the place where it is written, for errors.
    written_at: str = ""
    returns: Returns | None = None
    # All else: the further keys of format 2, and whatever is inferred and not confirmed.
    clauses: tuple[Clause, ...] = ()

    @property
    def is_unconfirmed(self) -> bool:
        """Whether it says something, and its owner has vouched for none of it."""
        clauses = self.all_clauses()
        return bool(clauses) and not any(each.basis.is_declared for each in clauses)

    def declared(self, key: str) -> Clause | None:
        """A clause about the tool as a whole."""
        return next((c for c in reversed(self.clauses) if c.place == ("", (), key) and c.basis.is_declared), None)

    def amended(self, other: "Contract") -> "Contract":
        replaced = {each.place for each in other.clauses if each.basis.is_declared}
        return Contract(
            other.effect or self.effect,
            tuple(dict.fromkeys([*self.requires, *other.requires])),
            {**self.parameters, **other.parameters},
            {**self.outputs, **other.outputs},
            other.written_at or self.written_at,
            other.returns or self.returns,
            (*(each for each in self.clauses if each.place not in replaced), *other.clauses),
        )

    def all_clauses(self) -> list[Clause]:
        keys = {
            "effect": self.effect and self.effect.value,
            "requires": list(self.requires),
            "parameters": _values_as_json(self.parameters),
            "outputs": _values_as_json(self.outputs),
        }
        clauses = [*clauses_in(_without_empty(keys), Basis()), *self.clauses]
        if self.returns:
            origin = Origin.DECLARED if self.returns.confirmed else Origin.LEARNED
            clauses.append(Clause("returns", self.returns.as_json(), basis=Basis(origin)))
        return clauses

    def as_json(self) -> dict[str, Any]:
        """What `read_contract` reads."""
        inferred = [each for each in self.clauses if not each.basis.is_declared]
        keys = nested(each for each in self.all_clauses() if each not in inferred)
        return keys | _without_empty({"inferred": [each.as_inferred() for each in inferred]})


def _values_as_json(values: Mapping[Path, ValueContract]) -> dict[str, Any]:
    return {
        dotted(path).lstrip("."): _without_empty({"kind": value.kind, "from": list(value.sources)})
        for path, value in values.items()
    }


def _without_empty(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}


def read_overlay(data: Any, file: str) -> dict[str, Contract]:
    _check_form(data, None, f"{file}: at ")
    for name, keys in data["tools"].items() if data["version"] == 1 else ():
        newer = [each.key for each in clauses_in(keys, Basis()) if each.key not in _FIRST_KEYS]
        for key in [*newer, *keys.keys() & {"inferred"}]:
            raise InputError(f'{file}: at /tools/{name}: the key `{key}` needs `"version": {OVERLAY_VERSION}`')
    return {name: _contract(keys, f"{file}: tool `{name}` at /tools/{name}") for name, keys in data["tools"].items()}


def read_contract(data: Any, place: str) -> Contract:
    _check_form(data, "contract", place)
    return _contract(data, place)


def read_value_contract(data: Any, place: str) -> ValueContract:
    _check_form(data, "node", place)
    return _value_contract(data)


def _check_form(data: object, definition: str | None, place: str) -> None:
    for steps, cause in form_faults(data, SCHEMA_FILE, definition):
        raise InputError(f"{place}{''.join(f'/{step}' for step in steps)}".removesuffix(": at ") + f": {cause}")


def _contract(written: Mapping[str, Any], place: str) -> Contract:
    clauses = [
        *(each for entry in written.get("inferred", ()) for each in _inferred(entry)),
        *clauses_in(written, Basis()),
    ]
    own = [each for each in clauses if each.key in _FIRST_KEYS and each.basis.is_declared and each.value is not None]
    keys = nested(own)
    parameters, outputs = (
        {parse_path(path): _value_contract(value) for path, value in keys.get(key, {}).items()}
        for key in ("parameters", "outputs")
    )
    effect = Effect(keys["effect"]) if keys.get("effect") else None
    requires = tuple(dict.fromkeys(name for each in own if each.key == "requires" for name in each.listed))
    learned = keys.get("returns")
    returns = Returns(**{**learned, "schema": dict(learned["schema"])}) if learned else None
    # In format 1, an effect of null says nothing.
    further = tuple(each for each in clauses if each not in own and (each.key, each.value) != ("effect", None))
    return Contract(effect, requires, parameters, outputs, place, returns, further)


def _inferred(entry: Mapping[str, Any]) -> list[Clause]:
    """What a person has confirmed counts as declared."""
    is_confirmed = entry.get("confirmed", False)
    if entry.get("returns"):
        entry = {**entry, "returns": {**entry["returns"], "confirmed": is_confirmed}}
    origin = Origin.DECLARED if is_confirmed else Origin(entry.get("origin", Origin.MODEL))
    return list(clauses_in(entry, Basis(origin, entry.get("sentence", ""))))


def _value_contract(keys: Mapping[str, Any]) -> ValueContract:
    return ValueContract(keys.get("kind") or None, _texts(keys.get("from", ())))


def _texts(given: str | list[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
