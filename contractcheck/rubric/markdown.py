"""The bullets of a Markdown rubric: each is one item in plain language, for the grader."""

import re

_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?(\S.*)")
_RULER = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def bullets_of(text: str) -> list[str]:
    """Wrapped lines and nested bullets stay with their item. Headings, prose and fenced code are left out."""
    items: list[str] = []
    indent: int | None = None
    in_fence = after_blank = False
    for line in _COMMENT.sub("", text).expandtabs(4).splitlines():
        is_fence = line.lstrip().startswith(("```", "~~~"))
        in_fence ^= is_fence
        bullet = None if in_fence or _RULER.fullmatch(line) else _BULLET.fullmatch(line)
        is_indented = indent is not None and len(line) - len(line.lstrip()) > indent
        if bullet and not is_indented:
            items.append(bullet[2].strip())
            indent = len(bullet[1])
        elif line.strip():
            is_wrapped = not (after_blank or is_fence or in_fence or line.startswith("#") or _RULER.fullmatch(line))
            if indent is not None and (is_indented or is_wrapped):
                items[-1] += " " + line.strip()
            else:
                indent = None
        after_blank = not line.strip()
    return items
