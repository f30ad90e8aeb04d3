"""What a Google, NumPy or Sphinx docstring says about a function's parameters and result."""

import ast
import re
from dataclasses import dataclass

from contractcheck.registry.python.module import unquoted

# The key for the result; no parameter can have it.
RESULT = "return"

# What gives each style away, under the name that `docstring_parser` has for it.
_STYLE = re.compile(
    r"^[ \t]*(?:(?P<GOOGLE>(?:Args|Arguments|Parameters|Params|Returns):[ \t]*$)|(?P<NUMPYDOC>-{3,}[ \t]*$)"
    r"|(?P<REST>:(?:param|arg|type|returns?|rtype)\b))",
    re.MULTILINE,
)
_OPTIONAL = re.compile(r",\s*(?:optional|default\b.*)$", re.IGNORECASE)
_WORDS = {"string": "str", "integer": "int", "boolean": "bool", "dictionary": "dict", "number": "float"}


@dataclass(frozen=True)
class Documented:
    annotation: ast.expr | None = None
    description: str = ""


def read_docstring(text: str) -> dict[str, Documented]:
    style = _STYLE.search(text)
    if style is None:
        return {}
    import docstring_parser

    try:
        parsed = docstring_parser.parse(f"\n{text}", docstring_parser.DocstringStyle[str(style.lastgroup)])
    except (docstring_parser.ParseError, IndexError, ValueError):  # It is prose, then, and stays the description.
        return {}
    found = {
        name.strip(" *\\"): _documented(entry.type_name, entry.description)
        for entry in parsed.params
        if not entry.args[0].startswith(("attribute", "receives"))
        for name in entry.arg_name.split(",")
    }
    match parsed.many_returns:
        case [result] if not result.is_generator:
            found[RESULT] = _documented(result.type_name, result.description)
    return found


def _documented(type_name: str | None, description: str | None) -> Documented:
    annotation = unquoted(ast.Constant(_as_annotation(type_name))) if type_name else None
    return Documented(annotation, " ".join((description or "").split()))


def _as_annotation(prose: str) -> str:
    """`list[str] | None` for "list of str or None, optional"."""
    text = _OPTIONAL.sub("", re.sub(r":\w+:|[`~]", "", prose)).strip()
    if choices := re.fullmatch(r"\{([^:]*)\}", text):
        return f"Literal[{choices[1]}]"
    alternatives = []
    for part in text.split(" or "):
        if found := re.fullmatch(r"(list|sequence) of (\w+)", part.strip(), re.IGNORECASE):
            # In "list of int or str" the `or` may belong to the elements.
            element = "object" if text.removesuffix(" or None") != part else found[2].removesuffix("s")
            part = f"list[{_WORDS.get(element, element)}]"
        alternatives.append(_WORDS.get(part.strip().lower(), part))
    return " | ".join(alternatives)
