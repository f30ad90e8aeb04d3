"""What a tool's texts hold: JSON or a Python literal, also inside a field that is declared only as text."""

from typing import Any

from contractcheck.english.descriptions import reads_documents, runs_queries
from contractcheck.registry.tool import Tool
from contractcheck.shapes.inferring.merging import Json
from contractcheck.shapes.inferring.values import json_in


def texts_in(tool: Tool, result: object, on_wire: bool) -> dict[str, str]:
    """By field. What a file or a page holds says nothing about the next one."""
    if reads_documents(tool.name, [each.name for each in tool.parameters]):
        return {}
    record: Any = json_in(result) if on_wire and isinstance(result, str) else result
    if isinstance(result, str) and on_wire and len(tool.text_fields) == 1:
        # A message may hold the whole record, or only its text.
        record = record if isinstance(record, dict) and tool.text_fields[0] in record else {tool.text_fields[0]: result}
    fields = tool.text_fields if isinstance(record, dict) else ()
    return {name: record[name] for name in fields if isinstance(record.get(name), str) and record[name]}


def for_any_query(tool: Tool, schema: Json) -> Json:
    """The caller of a query chooses its columns, so only the kind of container is the tool's."""
    said = " ".join([tool.description, *(f"{each.name} {each.schema.description}" for each in tool.parameters)])
    if "contentSchema" not in schema or not runs_queries(said):
        return schema
    content = schema["contentSchema"]
    row = {key: value for key, value in content.get("items", {}).items() if (key, value) == ("type", "object")}
    return schema | {"contentSchema": {"type": content["type"]} | ({"items": row} if row else {})}
