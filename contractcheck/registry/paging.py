"""How a tool that lists things gives them a page at a time, read from its schemas and its description."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from contractcheck.english import paging as words
from contractcheck.registry.clauses import parse_path
from contractcheck.registry.effects import Effect
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path, descendants, dotted
from contractcheck.shapes.shape import Array, Scalar, Shapes, Unknown

if TYPE_CHECKING:
    from contractcheck.registry.tool import Parameter, Tool

PAGING_PLACES = ("rows", "next", "more", "total")


@dataclass(frozen=True)
class Paging:
    # A tool of the kind "limit" has no further pages: it cuts its list short, and says so.
    kind: Literal["cursor", "page", "offset", "limit"]
    # The parameters that say where a page starts, and how many rows it has at most.
    position: "Parameter | None"
    size: "Parameter | None"
    # The number or the offset of the first page; None for a cursor.
    first: int | None
    default_size: int | None
    # Places in the result, where it declares them: the list, the next position, a flag such as `has_more`, and the
    # count of all rows or pages.
    rows: Path | None
    next: Path | None
    more: Path | None
    total: Path | None
    # Every place that tells whether there is more.
    signals: tuple[Path, ...]

    def marks_end(self, signal: Path) -> bool:
        """Whether a flag is set on the last page, as `is_last` is, and not on the others."""
        return signal == self.more and words.names_end(str(signal[-1]))

    def is_row(self, path: Path) -> bool:
        """Whether a place in the result is the list of rows, or lies in it."""
        if self.rows is None:
            return ANY_ELEMENT in path
        return path[: len(self.rows)] == self.rows


def paging_of(tool: "Tool") -> Paging | None:
    if declared := tool.contract.declared("paging"):
        return _declared(tool, declared.value) if declared.value else None
    if tool.effect is Effect.WRITE:
        return None
    fields = dict(_envelope(tool.output.shapes)) if tool.output else {}
    lists = [path for path, shapes in fields.items() if any(isinstance(each, Array) for each in shapes)]
    rows = lists[0] if lists and sum(len(path) == len(lists[0]) for path in lists) == 1 else None

    def named(test: Callable[[str], bool], *types: type) -> list[Path]:
        return [path for path, shapes in fields.items() if path and test(str(path[-1])) and _may_be(shapes, *types)]

    following, more = named(words.names_next, str, int), named(words.names_more, bool)
    totals = named(lambda key: words.names_total(key, str(rows[-1]) if rows else ""), int)
    size = next((each for each in tool.parameters if words.names_size(each.name)), None)
    is_evident = bool(following or more or words.PAGED.search(tool.description))
    kind, position = _position(tool, may_be_weak=is_evident or size is not None, is_evident=is_evident)
    if position is None and not (more and size and lists):
        return None
    size = size or next((each for each in tool.parameters if words.names_size(each.name, weakly=True)), None)
    # One record or one text, with nothing that speaks of pages: `page` or `offset` says where to look in a document.
    is_described = bool(fields) and not any(isinstance(each, Unknown) for shapes in fields.values() for each in shapes)
    if kind != "cursor" and not lists and not is_evident and (is_described or not size):
        return None
    return Paging(
        kind,
        position,
        size,
        None if position is None or kind == "cursor" else _first(tool, position, kind),
        _default(size) or words.stated_size(tool.description_of(size) if size else "", tool.description),
        rows,
        next(iter(following), None),
        next(iter(more), None),
        next(iter(totals), None),
        (*following, *more, *totals),
    )


def paging_as_json(paging: Paging) -> dict[str, Any]:
    """As an overlay writes it."""
    keys = {
        "kind": paging.kind,
        "position": paging.position and paging.position.name,
        "size": paging.size and paging.size.name,
        "first": paging.first,
        "default_size": paging.default_size,
        **{key: dotted(path).lstrip(".") for key in PAGING_PLACES if (path := getattr(paging, key)) is not None},
    }
    return {key: value for key, value in keys.items() if value is not None}


def _declared(tool: "Tool", keys: Mapping[str, Any]) -> Paging:
    position, size = (tool.by_keyword.get(keys.get(key, "")) for key in ("position", "size"))
    rows, following, more, total = (parse_path(keys[key]) if key in keys else None for key in PAGING_PLACES)
    first = keys.get("first", _first(tool, position, keys["kind"])) if position and keys["kind"] != "cursor" else None
    signals = tuple(each for each in (following, more, total) if each is not None)
    default_size = keys.get("default_size", _default(size))
    return Paging(keys["kind"], position, size, first, default_size, rows, following, more, total, signals)


def _envelope(shapes: Shapes) -> Iterator[tuple[Path, Shapes]]:
    """The places of a result that lie in no row, nearest first. Text that holds JSON counts as what it holds."""
    parsed = tuple(inner for each in shapes if isinstance(each, Scalar) and each.parsed for inner in each.parsed.shapes)
    yield (), parsed or shapes
    for path, slot in descendants(parsed or shapes, depth=3):
        if all(isinstance(step, str) and step != ANY_KEY for step in path):
            yield path, slot.shapes


def _may_be(shapes: Shapes, *types: type) -> bool:
    return any(isinstance(each, Unknown) or each.python_type in types for each in shapes)


def _position(
    tool: "Tool", may_be_weak: bool, is_evident: bool
) -> tuple[Literal["cursor", "page", "offset", "limit"], "Parameter | None"]:
    """A cursor counts before a number, where a tool takes both."""
    for weakly in (False, True)[: 1 + may_be_weak]:
        named = [(kind, each) for each in tool.parameters if (kind := words.position_named(each.name, weakly))]
        for kind, parameter in sorted(named, key=lambda pair: pair[0] != "cursor"):
            is_number = _may_be(parameter.schema.shapes, int, float)
            if (is_evident or not weakly) if kind == "cursor" else (is_number or (is_evident and not weakly)):
                return kind, parameter
    return "limit", None


def _default(parameter: "Parameter | None") -> int | None:
    defaults = parameter.schema.values_of("default") if parameter else []
    return next((each for each in defaults if type(each) is int), None)


def _first(tool: "Tool", position: "Parameter", kind: str) -> int:
    if (default := _default(position)) is not None:
        return default
    said = f"{tool.description_of(position)} {tool.description}"
    return int(
        kind == "page" and 0 not in position.schema.values_of("minimum") and not words.COUNTS_FROM_ZERO.search(said)
    )
