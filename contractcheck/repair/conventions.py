"""Tells a model how the host presents tools: in sentences, and by a worked example on tools of our own."""

from collections.abc import Iterator
from functools import cache

from contractcheck.english.words import names
from contractcheck.hosts.host import Host
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry

EXAMPLE_TASK = "What does it cost to send all unsent parcels of the depot Northgate to Leeds?"

_RESULTS = {
    "text": "Results arrive as text; parse structured ones with `json.loads`.",
    "pair": "Each call gives a pair: its result, and an error or nothing.",
    "mcp": "Each call gives a `CallToolResult`; the data is in its `structured_content`.",
}
_ARGUMENTS = {"keywords": "Pass arguments by keyword.", "dict": "Pass each tool one dict of its arguments."}


def is_dispatched(host: Host) -> bool:
    return bool(host.dispatchers) and not host.has_global_tools


def takes_dict(host: Host) -> bool:
    return host.arguments == "dict" or (is_dispatched(host) and host.arguments != "keywords")


def _has_attributes(host: Host) -> bool:
    """Parsed text and structured content are dicts, whatever the host makes of other results."""
    return host.fields == "attributes" and host.results not in ("text", "mcp")


def conventions_of(host: Host) -> Iterator[str]:
    if is_dispatched(host):
        given = "{...}" if takes_dict(host) else "parameter=..."
        yield f'Call every tool as `{host.dispatchers[0]}("its name", {given})`, and never define one.'
    elif host.tool_modules:
        yield f"Import the tools from {names(sorted(host.tool_modules), 'or')}, and never define them."
    elif host.clients:
        yield f"The tools are the methods of {names(sorted(host.clients), 'or')}; never define them."
    else:
        yield "The tools are already defined: call them, and never define or import them."
    if host.async_tools:
        yield "Await every tool call."
    if host.arguments in _ARGUMENTS:
        yield _ARGUMENTS[host.arguments]
    if host.results in _RESULTS:
        yield _RESULTS[host.results]
    if _has_attributes(host):
        yield "Read a record's fields as attributes."
    if host.imports is not None and "*" not in host.imports:
        yield f"Otherwise import only {names(sorted(host.imports))}." if host.imports else "Import nothing else."
    yield f"At the end, {host.way_to_answer}."


@cache
def example_tools() -> Registry:
    def record(**fields: object) -> dict[str, object]:
        properties = {name: {"type": kind} if isinstance(kind, str) else kind for name, kind in fields.items()}
        return {"type": "object", "properties": properties, "required": list(fields)}

    parcels = {"type": "array", "items": record(parcel_id="string", kilos="number", sent="boolean")}
    tools = [
        ("count_vans", "How many vans a city has.", record(city="string"), record(vans="integer")),
        ("find_depot", "The depot of that name.", record(name="string"), record(depot_id="string", city="string")),
        ("list_parcels", "The parcels at a depot.", record(depot_id="string"), record(parcels=parcels)),
        ("quote_postage", "The postage to a city.", record(kilos="number", city="string"), record(price="number")),
    ]
    keys = ("name", "description", "inputSchema", "outputSchema")
    return load_registry({"tools": [dict(zip(keys, tool, strict=True)) for tool in tools]})


def example_program(host: Host) -> str:
    def read(record: str, field: str) -> str:
        return f"{record}.{field}" if _has_attributes(host) else f'{record}["{field}"]'

    lines = [
        *_imports(host),
        _assignment(host, "depot", "find_depot", name='"Northgate"'),
        _assignment(host, "found", "list_parcels", depot_id=read("depot", "depot_id")),
        "total = 0",
        f"for parcel in {read('found', 'parcels')}:",
        f"    if not {read('parcel', 'sent')}:",
        "        " + _assignment(host, "quote", "quote_postage", kilos=read("parcel", "kilos"), city='"Leeds"'),
        f"        total += {read('quote', 'price')}",
        _answer(host, "total"),
    ]
    return "\n".join(lines)


def _imports(host: Host) -> Iterator[str]:
    if host.results == "text" and "json" not in host.predefined:
        yield "import json"
    if host.tool_modules and not is_dispatched(host):
        yield f"from {min(host.tool_modules)} import find_depot, list_parcels, quote_postage"


def _assignment(host: Host, target: str, tool: str, /, **arguments: str) -> str:
    as_dict = takes_dict(host)
    given = ", ".join(f'"{name}": {value}' if as_dict else f"{name}={value}" for name, value in arguments.items())
    given = f"{{{given}}}" if as_dict else given
    if is_dispatched(host):
        call = f'{host.dispatchers[0]}("{tool}", {given})'
    elif host.clients and not host.tool_modules:
        client = min(host.clients)
        call = f"{client}{'()' * (client[0].isupper() and client not in host.predefined)}.{tool}({given})"
    else:
        call = f"{tool}({given})"
    call = f"await {call}" if host.async_tools else call
    forms = {
        "text": f"{target} = json.loads({call})",
        "pair": f"{target}, error = {call}",
        "mcp": f"{target} = {f'({call})' if host.async_tools else call}.structured_content",
    }
    return forms.get(host.results or "", f"{target} = {call}")


def _answer(host: Host, value: str) -> str:
    forms = {
        "final_answer": f"final_answer({value})",
        "function": f"{host.answer_name}({value})",
        "variable": f"{host.answer_name} = {value}",
        "last-expression": value,
        "return": f"return {value}",
    }
    return forms.get(host.answer_ways[0], f"print({value})")
