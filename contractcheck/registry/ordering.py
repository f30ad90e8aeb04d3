"""Whether the order of a schema's properties is a signature's, or only the alphabet's."""

from collections.abc import Iterator
from dataclasses import replace

from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import Array, Record

_MOST_SORTED_BY_CHANCE = 3


def has_sorted_parameters(tool: Tool) -> bool:
    names = _names(tool)
    return len(names) > 1 and _is_sorted(names)


def with_chance_orders_trusted(tools: list[Tool]) -> list[Tool]:
    """A tool's keys are sorted by chance where others of its source are not, unless the tool itself shows otherwise."""
    doubted = [tool for tool in tools if tool.order == "sorted"]
    if not doubted:
        return tools
    if not all(map(_is_sorted, _key_orders(tools))):
        return [
            replace(tool, order="given") if tool.order == "sorted" and not _was_reordered(tool) else tool
            for tool in tools
        ]
    first = doubted[0]
    # One short signature is as often in order as not. A writer that sorts keys also sorts the schema's keywords.
    if len(doubted) == 1 and not _was_reordered(first) and not _has_sorted_keywords(first):
        return [replace(tool, order="maybe sorted") if tool is first else tool for tool in tools]
    return tools


def _has_sorted_keywords(tool: Tool) -> bool:
    root = tool.input.document.root
    return not isinstance(root, dict) or _is_sorted(list(root))


def _key_orders(tools: list[Tool]) -> Iterator[list[str]]:
    yield from map(_names, tools)
    for tool in tools:
        shapes = tool.output.shapes if tool.output else ()
        rows = (row for shape in shapes if isinstance(shape, Array) and shape.rest for row in shape.rest.shapes)
        yield from (list(map(str, each.fields)) for each in (*shapes, *rows) if isinstance(each, Record))


def _was_reordered(tool: Tool) -> bool:
    """A signature starts with its required parameters; and `required`, being a list, keeps their order."""
    names = _names(tool)
    required = [name for listed in tool.input.values_of("required") for name in listed if name in names]
    return len(names) > _MOST_SORTED_BY_CHANCE or names[: len(required)] != required


def _names(tool: Tool) -> list[str]:
    return [parameter.name for parameter in tool.parameters if parameter.takes_keyword]


def _is_sorted(names: list[str]) -> bool:
    return names in (sorted(names), sorted(names, key=str.casefold))
