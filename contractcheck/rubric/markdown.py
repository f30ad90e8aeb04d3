"""A user's rubric: each bullet of a Markdown file is one item, in plain language, for the grader."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from contractcheck.errors import InputError
from contractcheck.files import read_text
from contractcheck.report import Item

RubricLike = str | os.PathLike[str] | Sequence[str] | None

_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?(\S.*)")
_RULER = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def load_rubric(rubric: RubricLike) -> list[Item]:
    """From a Markdown file's path, or from a list of sentences."""
    if isinstance(rubric, str | os.PathLike):
        sentences = _bullets(read_text(Path(rubric)))
        if not sentences:
            raise InputError(f"{rubric}: the rubric has no items; write each as a Markdown bullet, `- like this`")
    else:
        sentences = list(rubric or ())
    if not all(isinstance(sentence, str) and sentence.strip() for sentence in sentences):
        raise InputError("rubric: each item must be a sentence")
    reasons = ["it is in plain language, so only a grader can decide it"]
    return [
        Item(f"rubric-{number}", text, "routing", "undecided", None, reasons)
        for number, text in enumerate(sentences, 1)
    ]


def _bullets(text: str) -> list[str]:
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
