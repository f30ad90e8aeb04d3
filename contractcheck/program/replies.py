"""Finds the code in a model's reply: Markdown fences, `<code>` tags, and `Action: ... End Action`."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from contractcheck.english.descriptions import ANNOUNCES_OUTPUT

_LANGUAGES = frozenset("python python3 py py3 ipython ipython3 repl tool_code".split())
_TAGS = "code|execute|execute_ipython"

# One that is not closed runs to the end of the text, or in single quotes to the end of its line.
STRING = r"""(?s:'''(?:\\.|(?!''').)*+(?:''')?|\"\"\"(?:\\.|(?!\"\"\").)*+(?:\"\"\")?
    |'(?:\\.|[^'\n])*+'?|"(?:\\.|[^"\n])*+"?)"""
_MARKS = rf"""
    ^[ \t]*+(?:(?:[-*]|\d+\.)[ ]++)?(?P<fence>`{{3,}}+|~{{3,}}+)[ \t{{.]*+(?P<language>[\w+#-]*+)[^`\n]*+(?:\n|\Z)
  | (?<!`)(?P<late_fence>`{{3,}}+)(?P<late_language>\w*+)[ \t]*+(?:\n|\Z)
  | (?<!`)`{{3,}}+(?:(?:python3?|py)[ ])?(?P<span>[^`\n]++)```
  | `[^`\n]++`(?!`)
  | <(?P<tag>{_TAGS})(?:[ ][^<>\n]*+)?>
  | ^(?P<action>[ \t]*+(?:\*\*)?Action:(?:\*\*)?)
  | <(?P<thought>/?think(?:ing)?)>
"""
_FLAGS = re.VERBOSE | re.MULTILINE
_MARK = re.compile(_MARKS, _FLAGS)
# Until a mark is found the text may be a broken program, whose strings and comments can quote a reply.
_FIRST_MARK = re.compile(
    rf"""{_MARKS} | ^[ \t]*+\#.*+ | (?='''|\"\"\"){STRING}
       | (?<![\w\\])[rRbBfF]{{0,2}}(?:'(?!'')(?:\\.|[^'\n])*+'|"(?!"")(?:\\.|[^"\n])*+")""",
    _FLAGS,
)
_IN_CODE = re.compile(
    rf"""{STRING} | \#(?:(?!</(?:{_TAGS})>).)*+
       | (?P<mark>`{{3,}}+ | ^[ \t]*+~{{3,}}+(?=[ \t]*$) | </?(?:{_TAGS})> | (?:\*\*)?\bEnd[ ]Action\b)""",
    _FLAGS,
)
# Without its closing mark, a tag must start or end its line, and `Action:` must have its line to itself.
_OPENS_A_BLOCK = re.compile(r"^<|(?:<[^>]*+>|^\**Action:\**)[ \t]*+$", re.MULTILINE)
_BLANK = re.compile(r"\s*+")
_FENCE_LINE = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)


class _Rank(IntEnum):
    """How surely a block is the program. Only a reply's surest blocks count."""

    NOT_CODE = 0
    WITHIN_A_LINE = 1
    UNLABELLED = 2
    PYTHON = 3


class Block(NamedTuple):
    start: int
    end: int
    is_closed: bool
    is_fenced: bool = False


def code_blocks(text: str) -> list[Block] | None:
    """The blocks that make up the program, in order; None if the text has no block of any kind. Lines end in LF."""
    found: list[tuple[_Rank, Block]] = []
    offset = 0
    while mark := (_MARK if found else _FIRST_MARK).search(text, offset):
        offset = mark.end()
        if mark["thought"]:
            # Drafts in a model's reasoning are not its answer. Some servers drop the opening tag.
            found = [(_Rank.NOT_CODE, Block(offset, offset, True))]
            if not mark["thought"].startswith("/"):
                offset = end if (end := text.find(f"</{mark['thought']}>", offset)) >= 0 else len(text)
        elif mark["span"]:
            found.append(_within_a_line(text, Block(*mark.span("span"), True)))
        elif mark["fence"] or mark["late_fence"]:
            rank, block, offset = _fenced(text, mark, is_first=not found)
            found.append((rank, block))
        elif mark["tag"] or mark["action"]:
            ranked, offset = _delimited(text, mark)
            found += ranked
    if not found:
        return None
    best = max(rank for rank, _ in found)
    return [block for rank, block in found if rank == best != _Rank.NOT_CODE]


def _fenced(text: str, opening: re.Match[str], is_first: bool) -> tuple[_Rank, Block, int]:
    """With the offset at which the prose goes on."""
    fence, start = opening["fence"] or opening["late_fence"], opening.end()
    language = (opening["language"] or opening["late_language"] or "").lower()
    if language:
        rank = _Rank.PYTHON if language in _LANGUAGES else _Rank.NOT_CODE
    elif is_first and _BLANK.fullmatch(text, start):
        # The prompt held the opening fence, and the model went on from there.
        return _Rank.UNLABELLED, Block(0, opening.start(), True), len(text)
    else:
        is_output = not is_first and ANNOUNCES_OUTPUT.search(text, max(0, opening.start() - 60), opening.start())
        rank = _Rank.NOT_CODE if is_output else _Rank.UNLABELLED
    marks = _marks_in_code(text, start) if rank else _FENCE_LINE.finditer(text, start)
    closing = next((mark for mark in marks if mark[0].lstrip().startswith(fence)), None)
    end, resume = closing.span() if closing else (len(text), len(text))
    return rank, Block(start, end, closing is not None, is_fenced=True), resume


def _delimited(text: str, opening: re.Match[str]) -> tuple[list[tuple[_Rank, Block]], int]:
    """The block that a tag or `Action:` opens, unless it is only mentioned, or stands around a fence."""
    start, closing = opening.end(), next(_marks_in_code(text, opening.end()), None)
    if closing is None:
        is_cut_off = _OPENS_A_BLOCK.match(text, opening.start())
        return [(_Rank.PYTHON, Block(start, len(text), False))] if is_cut_off else [], len(text)
    if not closing[0].endswith(f"</{opening['tag']}>" if opening["tag"] else "End Action"):
        line_end = text.rfind("\n", start, closing.start())
        return [], closing.start() if line_end < 0 else line_end
    block = Block(start, closing.start(), True)
    is_whole_line = opening["action"] or "\n" in text[start : block.end]
    return [(_Rank.PYTHON, block) if is_whole_line else _within_a_line(text, block)], closing.end()


def _within_a_line(text: str, block: Block) -> tuple[_Rank, Block]:
    """Prose also marks up single names."""
    return _Rank.WITHIN_A_LINE if "(" in text[block.start : block.end] else _Rank.NOT_CODE, block


def _marks_in_code(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _IN_CODE.finditer(text, start) if token["mark"])
