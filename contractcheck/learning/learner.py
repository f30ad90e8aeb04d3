"""Gathers the shapes of results, tool by tool, on top of what a registry has already learned."""

import json
import re
from contextlib import suppress

from contractcheck.english.failure import ERROR_TEXT
from contractcheck.learning.texts import for_any_query, texts_in
from contractcheck.registry.contracts import Returns
from contractcheck.registry.declarations import contents_in, with_contents, with_returns
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.shapes.inferring.merging import merged, without_plain_text
from contractcheck.shapes.inferring.values import json_in, schema_of

_FENCED = re.compile(r"\s*```(?:json)?\s*\n(.*)\n\s*```\s*", re.DOTALL)


class Learner:
    def __init__(self, registry: Registry) -> None:
        self._given = registry
        self._registry: Registry | None = registry
        # By the tool's name: the shapes that differ from those of the registry as given.
        self.changed: dict[str, Returns] = {}
        # By the tool's name and the field: the declared texts that have held prose, so that order does not matter.
        self._prose: set[tuple[str, str]] = set()

    @property
    def registry(self) -> Registry:
        """With all that was learned so far. It stays the same object until a shape changes."""
        if self._registry is None:
            self._registry = Registry(
                with_returns(tool, self.changed[tool.name]) if tool.name in self.changed else tool
                for tool in self._given
            )
        return self._registry

    def add(self, name: str, result: object, arguments: object = None, *, on_wire: bool = False) -> None:
        """Take in one result. `on_wire` says that it comes from a message, where any value is written as text."""
        tool = self._given.get(name)
        if tool is None or not can_learn(tool) or is_failure(result):
            return
        known = self.changed.get(tool.name) or tool.contract.returns
        if tool.has_vague_output:
            returns: Returns | None = widened(known, tool, result, arguments, on_wire)
        else:
            returns = self._with_texts(known, tool, texts_in(tool, result, on_wire), arguments)
        if returns and returns != known:
            self.changed[tool.name], self._registry = returns, None

    def _with_texts(
        self, known: Returns | None, tool: Tool, texts: dict[str, str], arguments: object
    ) -> Returns | None:
        """The declared output, with what its texts hold."""
        contents = contents_in(tool, known.schema) if known else {}
        for name, text in texts.items():
            seen = for_any_query(tool, schema_of(text, arguments))
            both = merged({"type": "string", **contents.pop(name)}, seen) if name in contents else seen
            if "contentSchema" not in both:
                self._prose.add((tool.name, name))
            elif (tool.name, name) not in self._prose:
                contents[name] = both
        return Returns(with_contents(tool, contents)) if contents or (known and texts) else None


def can_learn(tool: Tool) -> bool:
    is_confirmed = tool.contract.returns and tool.contract.returns.confirmed
    return (tool.has_vague_output or bool(tool.text_fields)) and not is_confirmed


def widened(known: Returns | None, tool: Tool, result: object, arguments: object, on_wire: bool) -> Returns:
    value, maybe_text = _as_returned(tool, result) if on_wire else (result, False)
    schema = for_any_query(tool, schema_of(value, arguments))
    if known is None:
        return Returns(schema, maybe_text=maybe_text)
    schema, maybe_text = merged(known.schema, schema), known.maybe_text or maybe_text
    # Text is allowed anyway, and an occasional "Nothing found." would hide what the other texts hold.
    return Returns(without_plain_text(schema) if maybe_text else schema, known.confirmed, maybe_text)


def is_failure(result: object) -> bool:
    """Shapes describe success, and an error's fields would make every real one optional."""
    if isinstance(result, str):
        content = json_in(result)
        return is_failure(content) if content is not None else ERROR_TEXT.match(result) is not None
    if isinstance(result, dict):
        reported = result.get("error")
        # A row may have a field of that name, as a failed job does; a failure has little else.
        return isinstance(reported, str | dict | bool) and bool(reported) and len(result) <= 4 and "id" not in result
    return isinstance(result, BaseException)


def _as_returned(tool: Tool, sent: object) -> tuple[object, bool]:
    """The value behind a message, and whether a program may yet get it as text. What is declared settles that."""
    declared = tool.payload
    is_text = bool(declared) and all(shape.python_type is str for shape in declared)
    value = _value_in(sent) if isinstance(sent, str) and not is_text else sent
    if tool.wrapped_output:
        return value if isinstance(value, dict) and list(value) == ["result"] else {"result": value}, False
    return value, not isinstance(value, str) and all(shape.python_type is None for shape in declared)


def _value_in(text: str) -> object:
    fenced = _FENCED.fullmatch(text)
    with suppress(ValueError, RecursionError):
        return json.loads(fenced[1] if fenced else text)
    return text
