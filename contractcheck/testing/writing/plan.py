"""What a registry offers a program: the tools that it can start with, and which result feeds which parameter."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from contractcheck.errors import InputError
from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import POSITIONAL_ONLY, VAR_KEYWORD, Parameter, Tool
from contractcheck.shapes.shape import Record
from contractcheck.testing.choices import SIMPLEST
from contractcheck.testing.fakes import is_serialised
from contractcheck.testing.values.arms import arms_of
from contractcheck.testing.values.drafts import argument_value, output_draft
from contractcheck.testing.values.samples import is_identifier
from contractcheck.testing.writing.routes import (
    Route,
    always_fits,
    contract_of,
    keeps_contract,
    may_come_from_task,
    routes_of,
    stems,
)

MOST_UNNAMED_LINKS = 12


@dataclass(frozen=True)
class Link:
    route: Route
    tool: Tool
    parameter: Parameter


class Plan:
    def __init__(self, registry: Registry, host: Host) -> None:
        self.registry, self.host = registry, host
        self.tools = [tool for tool in registry if self._is_usable(tool, ())]
        self.openers = [tool for tool in self.tools if _is_open(tool)]
        if not self.openers:
            raise InputError("the registry has no tool that a program could call first")
        self._routes: dict[Tool, list[Route]] = {}
        self._links: dict[Tool, list[Link]] = {}
        self._wanted: dict[object, list[tuple[Tool, Parameter]]] = defaultdict(list)
        for tool in filter(has_independent_parameters, self.tools):
            for parameter in (each for each in tool.parameters if _is_open(tool, but=each)):
                contract = contract_of(tool, parameter)
                key = None if contract.kind or contract.sources else stems(parameter.name)
                self._wanted[key].append((tool, parameter))

    def routes(self, tool: Tool) -> list[Route]:
        if tool not in self._routes:
            can_parse = self.host.allows_import("json")
            arms = arms_of(tool.output) if tool.output else ()
            # Text is not serialised again, so a program could not tell which it got.
            is_unreadable = is_serialised(tool, self.host) and (not can_parse or len({a.cls is str for a in arms}) > 1)
            found = [] if is_unreadable else routes_of(tool, can_parse)
            if is_serialised(tool, self.host):  # No object survives being sent as text.
                found = [route for route in found if all(step.arm.cls is not object for step in route.steps)]
            self._routes[tool] = found
        return self._routes[tool]

    def links(self, source: Tool) -> list[Link]:
        """By declared contract or by name. A bare result, which has no name, goes wherever its type fits."""
        if source not in self._links:
            found = [link for route in self.routes(source) for link in self._links_of(route)]
            is_bare = all(not link.route.names for link in found)
            self._links[source] = found[:MOST_UNNAMED_LINKS] if is_bare else found
        return self._links[source]

    def _links_of(self, route: Route) -> list[Link]:
        places = [place for name in (None, *dict.fromkeys(route.names)) for place in self._wanted.get(name, ())]
        if not route.names and route.leaf.cls is not bool:
            everywhere = (place for group in self._wanted.values() for place in group)
            places += (place for place in everywhere if place[1].required and not is_identifier(place[1].name))
        return [
            Link(route, tool, parameter)
            for tool, parameter in places
            if tool is not route.tool
            and parameter.kind is not VAR_KEYWORD
            and keeps_contract(route, contract_of(tool, parameter))
            and always_fits(route.leaf, parameter)
        ]

    def prerequisites(self, tool: Tool) -> list[Tool]:
        return [required for name in tool.contract.requires if (required := self.registry.get(name))]

    def _is_usable(self, tool: Tool, dependants: tuple[Tool, ...]) -> bool:
        if tool in dependants or tool.is_direct_only or not tool.lists_parameters or tool.python_name == "final_answer":
            return False
        is_by_name = all(each.takes_keyword or each.kind is VAR_KEYWORD for each in tool.parameters)
        if is_called_by_dict(tool, self.host) and not is_by_name:
            return False
        with suppress(InputError):
            output_draft(tool, SIMPLEST)
            argument_value(tool.input, tool.name, SIMPLEST)
            return all(
                _is_open(each) and self._is_usable(each, (*dependants, tool)) for each in self.prerequisites(tool)
            )
        return False


def is_called_by_dict(tool: Tool, host: Host) -> bool:
    """Whether the host wants the arguments in one dict, and the tool's own signature does not already say so."""
    takes_one_dict = [parameter.kind for parameter in tool.parameters] == [POSITIONAL_ONLY]
    if not host.has_global_tools:
        return host.arguments != "keywords"
    return host.arguments == "dict" and not takes_one_dict


def has_independent_parameters(tool: Tool) -> bool:
    """False where the schema relates one argument to another, so that they must be drawn together."""
    match arms_of(tool.input):
        case (arm,):
            return arm.is_plain and isinstance(arm.shape, Record)
    return False


def _is_open(tool: Tool, but: Parameter | None = None) -> bool:
    """Whether the task may give all the arguments that the tool needs."""
    is_needed = not has_independent_parameters(tool)
    needed = (each for each in tool.parameters if each is not but and (each.required or is_needed))
    return all(may_come_from_task(tool, each) for each in needed)
