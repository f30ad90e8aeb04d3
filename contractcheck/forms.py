"""Checks what users write against the JSON Schema of its form, and says in their words what is wrong.

A schema may word a fault itself: `"x-messages": {KEYWORD: TEXT}`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck.english.words import closest, listing, names, shortened

Steps = tuple[str | int, ...]

_TYPES = {
    "string": "text",
    "boolean": "true or false",
    "number": "a number",
    "integer": "a whole number",
    "array": "a list",
    "object": "an object",
    "null": "null",
}


def did_you_mean(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about a name that is not known."""
    near = closest(name, known)
    return f"; did you mean `{near}`?" if near and near != name else otherwise and f"; {otherwise}"


def form_faults(data: object, schema_file: Path, definition: str | None = None) -> Iterator[tuple[Steps, str]]:
    """Each fault's place and cause. A wrong version comes first; a missing key last, as it may only be misspelt."""
    errors = _validator(schema_file, definition).iter_errors(data)
    for error in sorted(
        errors, key=lambda each: (list(each.path) != ["version"], each.validator in ("required", "anyOf"))
    ):
        yield tuple(error.absolute_path), error.schema.get("x-messages", {}).get(error.validator) or _cause(error)


@cache
def _validator(schema_file: Path, definition: str | None) -> Any:
    from jsonschema import Draft202012Validator as Draft
    from jsonschema.validators import extend

    schema = json.loads(schema_file.read_bytes())
    types = Draft.TYPE_CHECKER.redefine("object", lambda _, value: isinstance(value, Mapping))
    validator = extend(Draft, type_checker=types)(schema)  # type: ignore[no-untyped-call]
    return validator.evolve(schema=schema["$defs"][definition]) if definition else validator


def _cause(error: Any) -> str:
    wanted, found = error.validator_value, shortened(repr(error.instance))
    match error.validator:
        case "const":
            return f"expected {wanted}, the only version that this release reads, not {found}"
        case "additionalProperties":
            known = error.schema["properties"]
            stray = next(str(key) for key in error.instance if key not in known)
            return f"unknown key `{stray}`{did_you_mean(stray, known, 'the keys are ' + ', '.join(known))}"
        case "required":
            return f"it needs {names(key for key in wanted if key not in error.instance)}"
        case "anyOf":
            return f"it needs one of {names((option['required'][0] for option in wanted), 'or')}"
        case "enum":
            return f"expected {names(filter(None, wanted), 'or')}, not {found}"
        case "type":
            kinds = [wanted] if isinstance(wanted, str) else wanted
            return f"expected {listing((_TYPES[kind] for kind in kinds), 'or')}, not {found}"
    return str(error.message)
