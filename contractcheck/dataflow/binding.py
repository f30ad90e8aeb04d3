"""Matches arguments to parameters, as Python does, for tools and for the program's own functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import _ParameterKind as Kind
from typing import Generic, Protocol, TypeVar

from contractcheck.dataflow.callables import Passed


class Declared(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def required(self) -> bool: ...


P = TypeVar("P", bound=Declared)


@dataclass
class Binding(Generic[P]):
    bound: list[tuple[P, Passed]] = field(default_factory=list)
    # Arguments after a `*` of unknown length, and `**` of unknown keys: they may go to any parameter still free.
    loose: list[Passed] = field(default_factory=list)
    missing: list[P] = field(default_factory=list)
    unknown: list[Passed] = field(default_factory=list)
    surplus: list[Passed] = field(default_factory=list)
    repeated: list[tuple[P, Passed]] = field(default_factory=list)

    @property
    def fails(self) -> bool:
        return bool(self.missing or self.unknown or self.surplus or self.repeated)


def bind(parameters: Sequence[P], arguments: Sequence[Passed], by_keyword: Mapping[str, P] | None = None) -> Binding[P]:
    if by_keyword is None:
        by_keyword = {p.name: p for p in parameters if p.kind in (Kind.POSITIONAL_OR_KEYWORD, Kind.KEYWORD_ONLY)}
    binding: Binding[P] = Binding()
    _bind_positional(binding, parameters, [argument for argument in arguments if argument.is_positional])
    taken = {parameter.name: True for parameter, _ in binding.bound}
    collector = next((parameter for parameter in parameters if parameter.kind is Kind.VAR_KEYWORD), None)
    for argument in arguments:
        if argument.stars == 2:
            binding.loose.append(argument)
        elif argument.keyword is not None:
            parameter = by_keyword.get(argument.keyword)
            if parameter is None and collector:
                binding.bound.append((collector, argument))
            elif parameter is None:
                binding.unknown += [argument] if argument.certain else []
            elif argument.certain and taken.get(parameter.name):
                binding.repeated.append((parameter, argument))
            else:
                taken[parameter.name] = argument.certain
                binding.bound.append((parameter, argument))
    spreads = {argument.stars for argument in binding.loose}
    binding.missing = [
        parameter
        for parameter in parameters
        if parameter.required and parameter.name not in taken and not _may_be_spread(parameter.kind, spreads)
    ]
    return binding


def _bind_positional(binding: Binding[P], parameters: Sequence[P], arguments: list[Passed]) -> None:
    free = [parameter for parameter in parameters if parameter.kind <= Kind.POSITIONAL_OR_KEYWORD]
    collector = next((parameter for parameter in parameters if parameter.kind is Kind.VAR_POSITIONAL), None)
    for argument in arguments:
        if not free and collector:
            binding.bound.append((collector, argument))
        elif argument.stars or binding.loose:
            binding.loose.append(argument)
        elif free:
            binding.bound.append((free.pop(0), argument))
        else:
            binding.surplus.append(argument)


def _may_be_spread(kind: Kind, stars: set[int]) -> bool:
    return (1 in stars and kind is not Kind.KEYWORD_ONLY) or (2 in stars and kind is not Kind.POSITIONAL_ONLY)
