"""Matches arguments to parameters, as Python does, for tools and for the program's own functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import _ParameterKind as Kind
from typing import Generic, Protocol, TypeVar

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.registry.tool import (
    KEYWORD_ONLY,
    POSITIONAL_ONLY,
    POSITIONAL_OR_KEYWORD,
    VAR_KEYWORD,
    VAR_POSITIONAL,
)


class Declared(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def required(self) -> bool: ...


P = TypeVar("P", bound=Declared)


@dataclass(slots=True)
class Binding(Generic[P]):
    bound: list[tuple[P, Passed]] = field(default_factory=list)
    # Arguments after a `*` of unknown length, and `**` of unknown keys: they may go to any parameter still free.
    loose: list[Passed] = field(default_factory=list)
    missing: list[P] = field(default_factory=list)
    unknown: list[Passed] = field(default_factory=list)
    # Keys of a `**` dict that no parameter takes, and that the dict may lack.
    perhaps_unknown: list[Passed] = field(default_factory=list)
    surplus: list[Passed] = field(default_factory=list)
    repeated: list[tuple[P, Passed]] = field(default_factory=list)

    @property
    def fails(self) -> bool:
        return bool(self.missing or self.unknown or self.surplus or self.repeated)


def bind(parameters: Sequence[P], arguments: Sequence[Passed], by_keyword: Mapping[str, P] | None = None) -> Binding[P]:
    if by_keyword is None:
        by_keyword = {p.name: p for p in parameters if p.kind in (POSITIONAL_OR_KEYWORD, KEYWORD_ONLY)}
    binding: Binding[P] = Binding()
    if positional := [argument for argument in arguments if argument.is_positional]:
        _bind_positional(binding, parameters, positional)
    taken = {parameter.name: True for parameter, _ in binding.bound}
    for argument in arguments:
        if argument.stars == 2:
            binding.loose.append(argument)
        elif argument.keyword is not None:
            parameter = by_keyword.get(argument.keyword)
            if parameter is None and (collector := _of_kind(parameters, VAR_KEYWORD)):
                binding.bound.append((collector, argument))
            elif parameter is None:
                (binding.unknown if argument.certain else binding.perhaps_unknown).append(argument)
            elif argument.certain and taken.get(parameter.name):
                binding.repeated.append((parameter, argument))
            else:
                taken[parameter.name] = argument.certain
                binding.bound.append((parameter, argument))
    binding.missing = [
        parameter
        for parameter in parameters
        if parameter.required and parameter.name not in taken and not _may_be_spread(parameter.kind, binding.loose)
    ]
    return binding


def _bind_positional(binding: Binding[P], parameters: Sequence[P], arguments: list[Passed]) -> None:
    free = [parameter for parameter in parameters if parameter.kind <= POSITIONAL_OR_KEYWORD]
    collector = _of_kind(parameters, VAR_POSITIONAL) if len(free) < len(parameters) else None
    for argument in arguments:
        if not free and collector:
            binding.bound.append((collector, argument))
        elif argument.stars or binding.loose:
            binding.loose.append(argument)
        elif free:
            binding.bound.append((free.pop(0), argument))
        else:
            binding.surplus.append(argument)


def _of_kind(parameters: Sequence[P], kind: Kind) -> P | None:
    return next((parameter for parameter in parameters if parameter.kind is kind), None)


def _may_be_spread(kind: Kind, loose: list[Passed]) -> bool:
    stars = {argument.stars for argument in loose}
    return (1 in stars and kind is not KEYWORD_ONLY) or (2 in stars and kind is not POSITIONAL_ONLY)
