"""A list of tools in any dialects, alone or wherever a request body or a capture keeps it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource, dialect_of
from contractcheck.registry.limits import MAX_TOOLS, TooLarge, check_tool_count
from contractcheck.registry.problems import Problem
from contractcheck.registry.schema_tools import Entry, tool_from_schemas, tool_without_schema
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import literal_text

_RANK = -2
_MOST_SEARCHED = 2_000


def _recognises(source: RegistrySource) -> bool:
    return isinstance(source.data, list | tuple) or next(_lists_in(source), None) is not None


def _read(source: RegistrySource) -> Iterator[Tool]:
    for found in [source] if isinstance(source.data, list | tuple) else _lists_in(source):
        yield from _listed(found)
    if not source.pointer:
        note_further_page(source)


def note_further_page(page: RegistrySource) -> None:
    if page.get("nextCursor") is not None or page.get("next_cursor") is not None:
        page.note(
            "left-out", "the server may have a further page of tools; `contractcheck registry pull` reads them all"
        )


def _lists_in(source: RegistrySource) -> Iterator[RegistrySource]:
    """What an object has under `tools`; failing that, the lists of tools further down in it."""
    pending, budget = deque([source]), _MOST_SEARCHED
    while pending:
        part = pending.popleft()
        if part.get("tools") is not None and (part is source or isinstance(part.get("tools"), list)):
            yield part.at("tools")
            if part.get("functions"):
                yield part.at("functions")
        elif part.pointer == "/functions" and isinstance(part.data, list) and part.data:
            yield part
        elif isinstance(part.data, Mapping):
            inner = (key for key, value in part.data.items() if isinstance(value, list | dict))
            keys = list(islice(inner, budget))
            budget -= len(keys)
            pending += map(part.at, keys)
        elif isinstance(part.data, list) and any(map(_holds_tools, map(part.at, range(len(part.data))[:5]))):
            yield part


def _holds_tools(entry: RegistrySource) -> bool:
    return isinstance(entry.get("tools"), list) or dialect_of(entry, least_rank=_RANK + 1) is not None


def _listed(source: RegistrySource) -> Iterable[Tool]:
    if not isinstance(source.data, list | tuple) and (dialect := dialect_of(source)):
        return dialect.read(source)
    entries = islice(source.data, MAX_TOOLS) if isinstance(source.data, list | tuple) else ()
    among_functions = source.pointer.endswith("/functions") or any(
        isinstance(entry, dict) and "parameters" in entry for entry in entries
    )

    @cache
    def among_tools() -> bool:
        return source.pointer.endswith("/tools") or any(map(_holds_tools, map(source.at, range(len(source.data)))))

    def read(entry: RegistrySource) -> Iterable[Tool]:
        # What has a name is a tool, and is not searched for lists of them.
        dialect = dialect_of(entry, least_rank=_RANK + 1 if entry.has("name") and not entry.has("tools") else None)
        return dialect.read(entry) if dialect else _without_schema(entry, among_functions, among_tools())

    return each_tool(source, read)


def each_tool(source: RegistrySource, read: Callable[[RegistrySource], Iterable[Tool]]) -> Iterator[Tool]:
    """The tools of a list. An entry that cannot be read is reported, and does not hide the others."""
    if not isinstance(source.data, list | tuple):
        raise InputError(f"{source.place}: expected a list of tools")
    check_tool_count(len(source.data), source.name)
    for entry in map(source.at, range(len(source.data))):
        try:
            yield from read(entry)
        except TooLarge:
            raise
        except InputError as error:
            source.report(Problem("invalid-tool", str(entry.get("name") or ""), str(error), is_fatal=True))


def _without_schema(source: RegistrySource, among_functions: bool, among_tools: bool) -> Iterator[Tool]:
    """A tool that is built into an API, or a function that takes no arguments."""
    kind = source.get("type")
    if not isinstance(kind, str) or kind == "object":
        is_bare = among_functions and isinstance(source.data, Mapping) and source.data.keys() <= {"name", "description"}
        entry = Entry(source)
        if not (is_bare or among_tools):  # Any list of named things would be a registry otherwise.
            raise entry.error("/inputSchema", "missing, and no other entry of the list is a tool")
        yield tool_from_schemas(entry, "inputSchema", "outputSchema", may_omit_input=is_bare)
    elif source.has("name"):
        yield tool_without_schema(Entry(source))
    else:
        note_built_in(source, kind)


def note_built_in(source: RegistrySource, kind: str) -> None:
    source.note("left-out", f"the built-in tool {literal_text(kind)} is left out: it has no name to call it by")


DIALECT = Dialect('a list of tools, a request body with "tools"', _recognises, _read, _RANK)
