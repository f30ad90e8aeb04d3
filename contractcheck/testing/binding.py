"""Takes a call's arguments as the host would, and checks them against the tool's schema."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from contractcheck.english.words import names
from contractcheck.hosts.host import Host
from contractcheck.registry.clauses import PARAMETERS, Clauses
from contractcheck.registry.conformance import ORDER_KEYS, VALUE_KEYS, are_in_order, demand_of, keeps_to
from contractcheck.registry.tool import VAR_KEYWORD, Parameter, Tool
from contractcheck.shapes.paths import ANY_ELEMENT, Path
from contractcheck.shapes.shape import Record, Unknown
from contractcheck.testing.values.arms import fault_in


def bound_arguments(tool: Tool, host: Host, positional: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """By parameter name. A call that suits none of the tool's forms is refused as its usual form would."""
    for form in tool.forms if tool.overloads else ():
        with suppress(TypeError, ValueError):
            return _bound(form, *_in_python_style(form, host, positional, keywords), host)
    return _bound(tool, *_in_python_style(tool, host, positional, keywords), host)


def _in_python_style(
    tool: Tool, host: Host, positional: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Sequence[Any], Mapping[str, Any]]:
    if not host.has_global_tools or not all(each.takes_keyword or each.kind is VAR_KEYWORD for each in tool.parameters):
        return positional, keywords
    is_one_dict = len(positional) == 1 and not keywords and isinstance(positional[0], dict)
    if is_one_dict and (host.arguments == "dict" or (host.arguments is None and _holds_arguments(tool, positional[0]))):
        return (), positional[0]
    if host.arguments == "dict" and (positional or keywords):
        raise TypeError("takes one dict of arguments")
    if host.arguments == "keywords" and positional:
        raise TypeError("takes keyword arguments only")
    return positional, keywords


def _holds_arguments(tool: Tool, value: dict[str, Any]) -> bool:
    """Whether a lone dict is all the arguments, and not the value of the first."""
    if not tool.parameters or not any(isinstance(s, Record | Unknown) for s in tool.parameters[0].schema.shapes):
        return True
    return tool.parameters[0].name in value and all(key in tool.by_keyword for key in value)


def _bound(tool: Tool, positional: Sequence[Any], keywords: Mapping[str, Any], host: Host) -> dict[str, Any]:
    if not tool.lists_parameters:
        return {str(number): value for number, value in enumerate(positional)} | dict(keywords)
    places = [parameter for parameter in tool.parameters if parameter.takes_position]
    passed = [(parameter, parameter.name, value) for parameter, value in zip(places, positional, strict=False)]
    further, variadic = positional[len(places) :], next((each for each in tool.parameters if each.is_variadic), None)
    if further and not variadic:
        raise TypeError(f"takes {len(places)} positional arguments, but {len(positional)} were given")
    collector = next((each for each in tool.parameters if each.kind is VAR_KEYWORD), None)
    for keyword, value in keywords.items():
        if parameter := tool.by_keyword.get(keyword, collector):
            passed.append((parameter, keyword if parameter is collector else parameter.name, value))
        elif host.unknown_keywords == "raise":
            raise TypeError(f"got an unexpected keyword argument {keyword!r}")
    arguments = {name: value for _, name, value in passed}
    if len(arguments) < len(passed):
        raise TypeError("got several values for one argument")
    if missing := [each.name for each in tool.parameters if each.required and each.name not in arguments]:
        raise TypeError(f"is missing {names(missing)}")
    for parameter, name, value in [*passed, *((variadic, variadic.name, each) for each in further if variadic)]:
        if not _is_default(parameter, value) and (fault := fault_in(value, parameter.schema)):
            raise ValueError(f"refuses `{name}`: {fault}")
    return arguments | ({variadic.name: list(further)} if variadic else {})


def _is_default(parameter: Parameter, value: object) -> bool:
    return value is None and None in parameter.schema.values_of("default")


def refuse_breaches(clauses: Clauses, arguments: Mapping[str, Any]) -> None:
    """Of declared clauses only: what is merely inferred must not stop a run."""
    for clause in clauses.of(PARAMETERS, (*VALUE_KEYS, *ORDER_KEYS)):
        for value in _parts_at(dict(arguments), clause.path) if clause.basis.is_declared else ():
            if clause.key in VALUE_KEYS and not keeps_to(clause, value):
                raise ValueError(f"refuses `{clause.subject}`: it takes {demand_of(clause)}")
            if clause.key in ORDER_KEYS and are_in_order(clauses, clause, arguments.get(clause.value), value) is False:
                raise ValueError(f"refuses `{clause.subject}`: it is out of order with `{clause.value}`")


def _parts_at(value: Any, path: Path) -> list[Any]:
    if isinstance(value, list | tuple):
        return [part for each in value for part in _parts_at(each, path[1:] if path[:1] == (ANY_ELEMENT,) else path)]
    if not path:
        return [value]
    return _parts_at(value[path[0]], path[1:]) if isinstance(value, dict) and path[0] in value else []
