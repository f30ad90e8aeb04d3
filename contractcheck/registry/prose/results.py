"""The shape of a tool's result, from the words and the examples in its description."""

from typing import Any

from contractcheck.english.descriptions import MENTIONS_RESULT, SAYS_JSON, is_a_test
from contractcheck.english.results import Told, results_told
from contractcheck.english.words import shortened
from contractcheck.registry.clauses import Clause
from contractcheck.registry.origins import Basis, Origin
from contractcheck.registry.prose.examples import examples_in
from contractcheck.registry.tool import Tool
from contractcheck.shapes.inferring.merging import Json, merged_all
from contractcheck.shapes.inferring.values import schema_of

_LONGEST_EXAMPLE = 200


def described_result(tool: Tool) -> Clause | None:
    """For a tool whose declared output is vague, or is a record around one text."""
    prose = tool.description
    if tool.output and (own := tool.output.description) not in prose:
        prose = f"{prose}\n\nReturns: {own}"
    told = _told(tool, prose)
    if told is None:
        return None
    schema, declared = told.schema, {shape.python_type for shape in tool.payload} - {None}
    is_text = not tool.has_vague_output or declared == {str}
    # Over a wire, "a list of rows" is said as readily of a text or an envelope; only keys tell a shape.
    if (tool.is_async is None or declared) and not _has_keys(schema):
        return None
    if is_text and not (SAYS_JSON.search(prose) or told.sentence.startswith(("{", "["))):
        return None
    if declared and not is_text and {"array": list, "object": dict}.get(schema.get("type", "")) not in declared:
        return None
    if is_text or (not declared and SAYS_JSON.search(told.sentence) and "JSON text" in told.sentence):
        schema = {"type": "string", "contentSchema": schema}
    if field := "result" if tool.wrapped_output else None if tool.has_vague_output else tool.text_fields[0]:
        schema = {"type": "object", "properties": {field: schema}, "required": [field]}
    maybe_text = not declared and not field and (tool.is_async is None or bool(SAYS_JSON.search(told.sentence)))
    returns = {"schema": schema} | ({"maybe_text": True} if maybe_text and "contentSchema" not in schema else {})
    return Clause("returns", returns, basis=Basis(Origin.DESCRIBED, told.sentence))


def _told(tool: Tool, prose: str) -> Told | None:
    is_mentioned = MENTIONS_RESULT.search(prose)
    passages = list(results_told(prose)) if is_mentioned else []
    examples = [each for each in examples_in(tool) if isinstance(each, dict | list)] if is_mentioned else []
    if not all(each.schema for each in passages):
        return None
    if not passages and not examples:
        return Told({"type": "boolean"}, tool.name) if is_a_test(tool.name, prose) else None
    worded = merged_all(each.schema for each in passages) if passages else {}
    sentence = passages[0].sentence if passages else shortened(str(examples[0]), _LONGEST_EXAMPLE)
    return Told(_completed(merged_all(map(schema_of, examples)), worded) if examples else worded, sentence)


def _completed(shown: Json, worded: Json) -> Json:
    """An example has the types, and the words may know of more keys. Where they disagree, the words count."""
    if not shown or (worded and _widened(shown).get("type") != _widened(worded).get("type")):
        return worded
    result = worded | _widened(shown)
    if "items" in shown:
        result["items"] = _completed(shown["items"], worded.get("items", {}))
    if "properties" in shown:
        fields, named = shown["properties"], worded.get("properties", {})
        result["properties"] = named | {key: _completed(part, named.get(key, {})) for key, part in fields.items()}
        result["required"] = worded.get("required", shown.get("required", []))
    return result


def _widened(node: Json) -> Json:
    """One example of a whole number does not rule out fractions, nor one address a name."""
    plain = {key: value for key, value in node.items() if key != "format"}
    return plain | {"type": "number"} if node.get("type") == "integer" else plain


def _has_keys(node: Any) -> bool:
    parts = [node.get("items"), node.get("additionalProperties"), *node.get("anyOf", ())]
    return "properties" in node or any(isinstance(part, dict) and _has_keys(part) for part in parts)
