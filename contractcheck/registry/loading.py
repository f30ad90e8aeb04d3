"""Loads registries, in whichever dialects recognise them, and merges them."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError
from contractcheck.files import parse_json, read_text
from contractcheck.registry.contracts import FROM_TASK, Contract, read_overlay
from contractcheck.registry.declarations import check_contracts, producer_of, with_overlay
from contractcheck.registry.dialects import RegistrySource, tools_in
from contractcheck.registry.limits import MAX_BYTES, MAX_TOOLS, check_tool_count
from contractcheck.registry.ordering import with_chance_orders_trusted
from contractcheck.registry.problems import Problem, Reporter, refuse_if_fatal
from contractcheck.registry.registry import Registry, distinct, in_namespace
from contractcheck.registry.sources import open_data, open_file, split_member, split_prefix
from contractcheck.registry.tool import Tool
from contractcheck.stack import on_a_large_stack

PathOrData = str | os.PathLike[str] | Registry | Mapping[str, Any] | Sequence[Any] | Callable[..., Any]

_MOST_WARNINGS = 10


def load_registry(path_or_data: PathOrData, *more: PathOrData, prefix: str = "") -> Registry:
    """Read one registry, or merge several. Raises `InputError` with the file, the tool and the place.

    With `prefix="crm"`, or a path written `crm=FILE`, the tool `find` becomes `crm.find`.
    Beside a file `NAME.json`, or of any other suffix, an overlay `NAME.contracts.json` is read too.
    """
    registry = _merge((path_or_data, *more), prefix, refuse_if_fatal)
    warn_of_problems(registry)
    return registry


def survey_registry(path_or_data: PathOrData, *more: PathOrData) -> Registry:
    """As `load_registry`, but what that refuses is left out or made unknown, and is among the registry's `problems`."""
    return _merge((path_or_data, *more), "", lambda _: None)


def overlay_path(path: Path) -> Path:
    path, _ = split_member(path)
    named = path.resolve() if path.name in ("", "..") else path
    return named.with_suffix(".contracts.json") if named.name else named / ".contracts.json"


def warn_of_problems(registry: Registry) -> None:
    messages = [problem.message for problem in registry.problems if problem.deserves_warning]
    if len(messages) > _MOST_WARNINGS + 1:
        more = len(messages) - _MOST_WARNINGS
        messages = [*messages[:_MOST_WARNINGS], f"and {more:,} more; `contractcheck registry lint` lists them all"]
    for message in messages:
        import logging

        logging.getLogger("contractcheck").warning("%s", "".join(filter(str.isprintable, message)))


def _merge(givens: Sequence[PathOrData], prefix: str, on_problem: Reporter) -> Registry:
    problems: list[Problem] = []

    def report(problem: Problem) -> None:
        on_problem(problem)
        problems.append(problem)

    parts = [_read(given, report) for given in givens]
    origin = " + ".join(name for name, _ in parts)
    check_tool_count(sum(len(tools) for _, tools in parts), origin)
    tools = list(distinct(((name, tool) for name, tools in parts for tool in tools), report))
    registry = Registry(_prefixed(tools, prefix), origin)
    with _reporting_contracts(report):
        check_contracts(registry)
    registry.problems = tuple(dict.fromkeys(problems))
    return registry


def _read(given: PathOrData, report: Reporter) -> tuple[str, list[Tool]]:
    if isinstance(given, Registry):
        for problem in given.problems:
            report(problem)
        return "registry", list(given)
    prefix, path = split_prefix(given) if isinstance(given, str | os.PathLike) else ("", None)
    source = replace(open_file(path) if path else open_data(given), report=report)
    tools = _tools_of(source) if source.python is None else on_a_large_stack(lambda: _tools_of(source))
    with _reporting_contracts(report):
        tools = with_overlay(tools, _overlay_of(path) if path else {})
    return source.name, _prefixed(tools, prefix)


def _tools_of(source: RegistrySource) -> list[Tool]:
    try:
        tools = with_chance_orders_trusted(list(islice(tools_in(source), MAX_TOOLS + 1)))
    except RecursionError:
        raise InputError(f"{source.name}: nested too deeply to read") from None
    check_tool_count(len(tools), source.name)
    uses = Counter(tool.name for tool in tools)
    return [tool if uses[tool.name] == 1 else in_namespace(tool) for tool in tools]


def _overlay_of(registry_path: Path) -> dict[str, Contract]:
    path = overlay_path(registry_path)
    if not os.path.lexists(path):
        return {}
    return read_overlay(parse_json(read_text(path, MAX_BYTES), str(path)), str(path))


@contextmanager
def _reporting_contracts(report: Reporter) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        report(Problem("invalid-contract", "", str(error), is_fatal=True))


def _prefixed(tools: list[Tool], prefix: str) -> list[Tool]:
    """The tools under their new names, also where their contracts name each other."""
    if not prefix:
        return tools
    lead = prefix if prefix.endswith(("_", ".", "-")) else f"{prefix}."
    own = Registry({tool.python_name: tool for tool in tools}.values())

    def renamed(name: str) -> str:
        return lead + name if name != FROM_TASK and producer_of(own, name) else name

    def moved(contract: Contract) -> Contract:
        values = {
            path: replace(value, sources=tuple(map(renamed, value.sources)))
            for path, value in contract.parameters.items()
        }
        clauses = tuple(
            replace(each, value=list(map(renamed, each.listed)))
            if each.key in ("requires", "from") and each.value
            else each
            for each in contract.clauses
        )
        return replace(contract, requires=tuple(map(renamed, contract.requires)), parameters=values, clauses=clauses)

    return [replace(tool, name=lead + tool.name, contract=moved(tool.contract)) for tool in tools]
