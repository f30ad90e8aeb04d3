"""Reads annotations without evaluating what may be undefined. From Python 3.14, reading them evaluates them."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

_LENIENT: list[Any] = []
if sys.version_info >= (3, 14):
    from annotationlib import Format

    _LENIENT += [Format.FORWARDREF, Format.STRING]


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Raises `ValueError` or `TypeError` where Python cannot tell it."""
    signature: inspect.Signature = _read(inspect.signature, function, "annotation_format")
    return signature


def annotations_of(thing: Any) -> dict[str, Any]:
    return dict(_read(inspect.get_annotations, thing, "format")) if callable(thing) else {}


def _read(reader: Callable[..., Any], thing: Any, option: str) -> Any:
    if not _LENIENT:
        return reader(thing)
    try:
        return reader(thing, **{option: _LENIENT[0]})
    except Exception:  # An annotation is an expression, and may raise anything.
        return reader(thing, **{option: _LENIENT[1]})
