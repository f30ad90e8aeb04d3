"""The parameters that a tool's description lists, and what it says after the name of each."""

import re

# The lines after the heading, up to one that is less indented or is another heading.
_SECTION = re.compile(
    r"^[ \t]*(?:Args|Arguments|Parameters|Params):[ \t]*\n(([ \t]*+)\S.*(?:\n\2(?![A-Z]\w*:$)[ \t]*\S.*)*)",
    re.MULTILINE,
)
_ENTRY = r"^{indent}(?:[-*] )?`?(\w+)`?[ \t]*(?:\([^)\n]*\))?:[ \t]+\S"
_INLINE = re.compile(r"\b(?:Args|Arguments|Parameters):[ \t]*(\*{0,2}\w+ \(.*)")
_TYPED = re.compile(r"(?:^|, |and )\*{0,2}(\w+) \((?:str|int|float|bool|list|dict|number|variable)")


def parameters_listed(description: str) -> list[str]:
    found = [name for line in _INLINE.findall(description) for name in _TYPED.findall(line)]
    for section, indent in _SECTION.findall(description):
        found += re.findall(_ENTRY.format(indent=indent), section, re.MULTILINE)
    return [name for name in dict.fromkeys(found) if not name[0].isupper()]  # `Note: ...` names none.


def said_after(parameter: str, description: str) -> str:
    if parameter not in description:
        return ""
    after_name = rf"\b{re.escape(parameter)}\b\s*(\([^)\n]*\)(?::[^\n]*| in [^,.\n]*)?|:[^\n]*)"
    return " ".join(re.findall(after_name, description))
