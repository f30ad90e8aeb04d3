"""Makes a drawn result keep to the tool's clauses, which its schema knows nothing of."""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from contractcheck.english.formats import format_named
from contractcheck.registry.clauses import OUTPUTS, Clause, Clauses
from contractcheck.registry.conformance import VALUE_KEYS, keeps_to
from contractcheck.registry.tool import Tool
from contractcheck.shapes.paths import ANY_ELEMENT, Path, descendants
from contractcheck.shapes.shape import Record
from contractcheck.testing.choices import SIMPLEST
from contractcheck.testing.values.arms import fault_in
from contractcheck.testing.values.drafts import argument_value, schema_of


def conforming(result: Any, tool: Tool, clauses: Clauses, arguments: Mapping[str, Any]) -> Any:
    for clause in clauses.of(OUTPUTS, (*VALUE_KEYS, "keyed_by")):
        is_keyed = clause.key == "keyed_by"
        change = partial(_keyed, tool, clause, arguments.get(clause.value)) if is_keyed else partial(_kept, clause)
        changed = _changed_at(result, clause.path, change)
        # The schema comes first.
        if changed != result and (tool.output is None or fault_in(changed, tool.output) is None):
            result = changed
    return result


def _changed_at(value: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(value)
    if path[0] is ANY_ELEMENT and isinstance(value, list):
        return [_changed_at(each, path[1:], change) for each in value]
    if isinstance(value, dict) and path[0] in value:
        return value | {path[0]: _changed_at(value[path[0]], path[1:], change)}
    return value


def _kept(clause: Clause, value: Any) -> Any:
    """The same draw always gives the same value, and different ones mostly do not."""
    if keeps_to(clause, value):
        return value
    if clause.key == "multiple_of":
        return math.ceil(value / clause.value) * clause.value
    options = clause.listed
    if clause.key == "format":
        options = [sample for each in map(format_named, options) if each for sample in each.samples]
    return options[sum(map(ord, str(value))) % len(options)] if options else value


def _keyed(tool: Tool, clause: Clause, given: Any, value: Any) -> Any:
    keys = [each for each in (given if isinstance(given, list | tuple) else [given]) if isinstance(each, str | int)]
    if not isinstance(value, dict) or not keys or (schema := schema_of(tool)) is None:
        return value
    slots = [slot for path, slot in [((), schema), *descendants(schema.shapes)] if path == clause.path]
    rest = next((s.rest for slot in slots for s in slot.shapes if isinstance(s, Record) and s.rest), None)
    values = list(value.values()) or ([argument_value(rest, tool.name, SIMPLEST)] if rest else [])
    return {str(key): deepcopy(values[at % len(values)]) for at, key in enumerate(keys)} if values else value
