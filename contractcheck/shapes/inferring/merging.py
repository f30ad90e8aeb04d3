"""Widens a schema so that it also allows what another does. Keywords that a person has added stay."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from contractcheck.shapes.inferring.keys import MOST_FIELDS

Json = dict[str, Any]

_POSITIONAL = ("prefixItems", "minItems", "maxItems")
_LEARNED_KEYWORDS = frozenset(
    """type anyOf format contentSchema properties required additionalProperties items prefixItems minItems maxItems
    x-python-type x-python-keys contentMediaType""".split()
)


def merged_all(schemas: Iterable[Any]) -> Json:
    result: Json = reduce(merged, schemas)
    return result


def merged(old: Any, new: Any) -> Any:
    """A node that names no type allows anything, or is a person's own work: either way it is left alone."""
    if old == new or not (arms := _arms(old)):
        return old
    if not (new_arms := _arms(new)):
        return _annotations(old)
    for arm in new_arms:
        at = next((at for at, other in enumerate(arms) if _family(other) == _family(arm)), None)
        if at is None:
            arms.append(arm)
        else:
            arms[at] = _merged_arms(arms[at], arm)
    return old if arms == _arms(old) else _union(old, arms)


def without_plain_text(node: Json) -> Json:
    arms = [arm for arm in _arms(node) if arm["type"] != "string" or "contentSchema" in arm]
    return _union(node, arms) if 0 < len(arms) < len(_arms(node)) else node


def _union(node: Json, arms: list[Json]) -> Json:
    return _annotations(node) | (arms[0] if len(arms) == 1 else {"anyOf": arms})


def _arms(node: Any) -> list[Json]:
    """The alternatives, each of one type; none if some alternative names no type."""
    if not isinstance(node, dict):
        return []
    if "anyOf" in node:
        parts = [[_annotations(part) | arm for arm in _arms(part)] for part in node["anyOf"]]
        return [arm for part in parts for arm in part] if all(parts) and "type" not in node else []
    types = node.get("type", [])
    own = _without(node, *_annotations(node))
    return [own | {"type": name} for name in ([types] if isinstance(types, str) else types)]


def _annotations(node: Json) -> Json:
    return {key: node[key] for key in ("title", "description", "x-contract", "$defs", "definitions") if key in node}


def _family(arm: Json) -> str:
    return "number" if arm["type"] == "integer" else str(arm["type"])


def _merged_arms(old: Json, new: Json) -> Json:
    match _family(old):
        case "number":
            return old if old["type"] == new["type"] else old | {"type": "number"}
        case "string":
            if "contentSchema" in old and "contentSchema" in new and _are_one_dialect(old, new):
                dialect = {key: new[key] for key in new.keys() & {"contentMediaType"}}
                return old | dialect | {"contentSchema": merged(old["contentSchema"], new["contentSchema"])}
            return _without(old, "contentSchema", "contentMediaType", *_differing(old, new, "format"))
        case "array":
            return _merged_arrays(_without(old, *_differing(old, new, "x-python-type")), new)
        case "object":
            return _merged_objects(old, new)
    return old


def _are_one_dialect(old: Json, new: Json) -> bool:
    """An empty list is written alike in JSON and in Python."""
    if old.get("contentMediaType") == new.get("contentMediaType"):
        return True
    return (new if "contentMediaType" in old else old)["contentSchema"] in ({"type": "array"}, {"type": "object"})


def _merged_arrays(old: Json, new: Json) -> Json:
    positions, new_positions = old.get("prefixItems", []), new.get("prefixItems", [])
    if positions and len(positions) == len(new_positions):
        return old | {"prefixItems": list(map(merged, positions, new_positions))}
    elements = [*_present("items", old), *positions, *_present("items", new), *new_positions]
    plain = _without(old, *_POSITIONAL) if positions else old
    return plain | {"items": merged_all(elements)} if elements else plain


def _merged_objects(old: Json, new: Json) -> Json:
    fields, new_fields = old.get("properties", {}), new.get("properties", {})
    further = [node for node in _present("additionalProperties", old, new) if node is not False]
    both = {name: _merged_field(name, old, new) for name in fields | new_fields}
    result = old | {key: new[key] for key in new.keys() & {"x-python-keys"} - old.keys()}
    # An earlier mapping stays one, so that the owner can declare that keys are data by deleting them.
    if (not fields and further and "additionalProperties" in old) or _have_data_for_keys(old, new, both):
        further, both = [*further, *both.values()], {}
    required = [name for name in both if name in _required(old) and name in _required(new)]
    result |= {"properties": both, "required": required}
    if further:
        result["additionalProperties"] = merged_all(further)
    return _without(result, *(key for key in ("properties", "required") if not result[key]))


def _merged_field(name: str, old: Json, new: Json) -> Any:
    """A side that does not list the field may have had it among the keys that it took for data."""
    listed = _present(name, old.get("properties", {}), new.get("properties", {}))
    unlisted = _present(
        "additionalProperties", *(side for side in (old, new) if name not in side.get("properties", {}))
    )
    return merged_all([*listed, *(node for node in unlisted if isinstance(node, dict))])


def _required(node: Json) -> list[str]:
    return node["required"] if isinstance(node.get("required"), list) else []


def _have_data_for_keys(old: Json, new: Json, fields: Json) -> bool:
    """Whether values of one type come under keys that change from one result to the next."""
    if not all(isinstance(node, dict) and node.keys() <= _LEARNED_KEYWORDS for node in fields.values()):
        return False
    if len(fields) > MOST_FIELDS:
        return True
    names, new_names = old.get("properties", {}).keys(), new.get("properties", {}).keys()
    values = [*fields.values(), *_present("additionalProperties", new)]
    if len({_family(arm) for node in values for arm in _arms(node)}) != 1:
        return False
    if not new_names:
        return "additionalProperties" in new
    return bool(names - new_names and new_names - names) and 2 * len(names & new_names) < len(fields)


def _present(key: str, *nodes: Json) -> list[Any]:
    return [node[key] for node in nodes if key in node]


def _differing(old: Json, new: Json, key: str) -> list[str]:
    return [] if old.get(key) == new.get(key) else [key]


def _without(node: Json, *keys: str) -> Json:
    return {key: value for key, value in node.items() if key not in keys}
