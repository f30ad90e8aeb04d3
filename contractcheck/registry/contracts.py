"""Contracts that JSON Schema cannot state: written in the registry as `x-contract`, or in an overlay file."""

import pathlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from contractcheck.errors import InputError
from contractcheck.forms import form_faults
from contractcheck.registry.effects import Effect
from contractcheck.shapes.paths import ANY_ELEMENT, dotted
from contractcheck.shapes.paths import Path as Path

KEYWORD = "x-contract"
OVERLAY_VERSION = 1
FROM_TASK = "task"
SCHEMA_FILE = pathlib.Path(__file__).with_name("overlay.schema.json")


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


def read_overlay(data: Any, file: str) -> dict[str, Contract]:
    _check_form(data, None, f"{file}: at ")
    return {name: _contract(keys, f"{file}: tool `{name}` at /tools/{name}") for name, keys in data["tools"].items()}


def read_contract(data: Any, place: str) -> Contract:
    _check_form(data, "contract", place)
    return _contract(data, place)


def read_value_contract(data: Any, place: str) -> ValueContract:
    _check_form(data, "value", place)
    return _value_contract(data)


def _check_form(data: object, definition: str | None, place: str) -> None:
    for steps, cause in form_faults(data, SCHEMA_FILE, definition):
        raise InputError(f"{place}{''.join(f'/{step}' for step in steps)}".removesuffix(": at ") + f": {cause}")


def _contract(keys: Mapping[str, Any], place: str) -> Contract:
    parameters, outputs = (
        {general(parse_path(path)): _value_contract(value) for path, value in keys.get(key, {}).items()}
        for key in ("parameters", "outputs")
    )
    effect = Effect(keys["effect"]) if keys.get("effect") else None
    learned = keys.get("returns")
    returns = Returns(**{**learned, "schema": dict(learned["schema"])}) if learned else None
    return Contract(effect, _texts(keys.get("requires", ())), parameters, outputs, place, returns)


def _value_contract(keys: Mapping[str, Any]) -> ValueContract:
    return ValueContract(keys.get("kind") or None, _texts(keys.get("from", ())))


def _texts(given: str | list[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
