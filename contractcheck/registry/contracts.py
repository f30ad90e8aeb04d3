"""Contracts that JSON Schema cannot state: written in the registry as `x-contract`, or in an overlay file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from contractcheck.english.words import closest, names
from contractcheck.errors import InputError
from contractcheck.registry.effects import Effect
from contractcheck.shapes.paths import ANY_ELEMENT, dotted
from contractcheck.shapes.paths import Path as Path

KEYWORD = "x-contract"
OVERLAY_VERSION = 1
FROM_TASK = "task"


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

    @property
    def is_only_learned(self) -> bool:
        is_declared = self.effect or self.requires or self.parameters or self.outputs
        return self.returns is not None and not (self.returns.confirmed or is_declared)

    def amended(self, other: "Contract") -> "Contract":
        return Contract(
            other.effect or self.effect,
            tuple(dict.fromkeys([*self.requires, *other.requires])),
            {**self.parameters, **other.parameters},
            {**self.outputs, **other.outputs},
            other.written_at or self.written_at,
            other.returns or self.returns,
        )

    def as_json(self) -> dict[str, Any]:
        """What `read_contract` reads."""
        return _without_empty(
            {
                "effect": self.effect and self.effect.value,
                "requires": list(self.requires),
                "parameters": _values_as_json(self.parameters),
                "outputs": _values_as_json(self.outputs),
                "returns": self.returns and self.returns.as_json(),
            }
        )


def _values_as_json(values: Mapping[Path, ValueContract]) -> dict[str, Any]:
    return {
        dotted(path).lstrip("."): _without_empty({"kind": value.kind, "from": list(value.sources)})
        for path, value in values.items()
    }


def _without_empty(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}


def parse_path(text: str) -> Path:
    """`orders[].id` or `pair[0]`; the empty text is the value itself."""
    steps = re.findall(r"\[(\d{0,9})\]|([^.\[]+)", text)
    return tuple(key or (int(index) if index else ANY_ELEMENT) for index, key in steps)


def general(path: Path) -> Path:
    """A path with its positions left open."""
    return tuple(ANY_ELEMENT if isinstance(step, int) else step for step in path)


def read_contract(data: object, place: str) -> Contract:
    keys = _object(data, place, ("effect", "requires", "parameters", "outputs", "returns"))
    if keys.get("effect") not in (None, "read", "write"):
        raise InputError(f'{place}/effect: expected "read" or "write"')

    def values(key: str) -> dict[Path, ValueContract]:
        entries = _object(keys.get(key, {}), f"{place}/{key}")
        return {
            general(parse_path(path)): read_value_contract(entry, f"{place}/{key}/{path}")
            for path, entry in entries.items()
        }

    effect = Effect(keys["effect"]) if keys.get("effect") else None
    returns = _read_returns(keys["returns"], f"{place}/returns") if "returns" in keys else None
    return Contract(effect, _texts(keys, "requires", place), values("parameters"), values("outputs"), place, returns)


def _read_returns(data: object, place: str) -> Returns:
    keys = _object(data, place, ("confirmed", "maybe_text", "schema"))
    for flag in ("confirmed", "maybe_text"):
        if not isinstance(keys.get(flag, False), bool):
            raise InputError(f"{place}/{flag}: expected true or false")
    schema = dict(_object(keys.get("schema"), f"{place}/schema"))
    return Returns(schema, keys.get("confirmed", False), keys.get("maybe_text", False))


def read_value_contract(data: object, place: str) -> ValueContract:
    keys = _object(data, place, ("kind", "from"))
    if not isinstance(keys.get("kind", ""), str):
        raise InputError(f"{place}/kind: expected a name")
    return ValueContract(keys.get("kind") or None, _texts(keys, "from", place))


def read_overlay(data: object, file: str) -> dict[str, Contract]:
    keys = _object(data, f"{file}: at ", ("version", "tools"))
    if keys.get("version") != OVERLAY_VERSION or isinstance(keys["version"], bool):
        raise InputError(f"{file}: at /version: expected {OVERLAY_VERSION}, the only version that this release reads")
    tools = _object(keys.get("tools"), f"{file}: at /tools")
    return {name: read_contract(entry, f"{file}: tool `{name}` at /tools/{name}") for name, entry in tools.items()}


def _object(data: object, place: str, allowed: Iterable[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(data, Mapping):
        raise InputError(f"{place}: expected an object")
    for key in data:
        if allowed is not None and key not in allowed:
            near = closest(str(key), allowed)
            raise InputError(
                f"{place}/{key}: unknown key; "
                + (f"did you mean `{near}`?" if near else f"the keys are {names(allowed)}")
            )
    return data


def _texts(keys: Mapping[str, Any], key: str, place: str) -> tuple[str, ...]:
    value = keys.get(key, [])
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) and text for text in texts):
        raise InputError(f"{place}/{key}: expected a name, or a list of names")
    return tuple(texts)
