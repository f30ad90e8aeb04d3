"""The program within a text that is not one as it stands: a model's reply, or an indented snippet."""

import re
from dataclasses import dataclass, field

from contractcheck.program.replies import STRING, Block, code_blocks

_FIRST_INDENT = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+([ \t]*+)")
_LAYOUT = re.compile(rf"{STRING}|\#.*+|\\\n|[()\[\]{{}}\n]", re.VERBOSE)
_NESTING = {**dict.fromkeys("([{", 1), **dict.fromkeys(")]}", -1)}
_NO_CODE = re.compile(r"[ \t]*+(?:#|\n|\Z)")


@dataclass(frozen=True)
class Excerpt:
    # Line for line with the text: what is not code is left blank.
    code: str
    # By line number, how many characters of the text's line come before the code's.
    margins: dict[int, int] = field(default_factory=dict)
    is_cut_off: bool = False
    ends_in_fence: bool = False


def excerpt_of(text: str) -> Excerpt | None:
    """None if the text has neither blocks nor a margin. Its lines end in LF."""
    blocks = code_blocks(text)
    if blocks is None and not _indent_of(text):
        return None
    return _excerpt_from(text, [Block(0, len(text), True)] if blocks is None else blocks)


def last_block_of(reply: str) -> Excerpt:
    """All of a reply that has no blocks; no code for one whose blocks hold none. Its lines end in LF."""
    blocks = code_blocks(reply)
    return _excerpt_from(reply, [Block(0, len(reply), True)] if blocks is None else blocks[-1:])


def _excerpt_from(text: str, blocks: list[Block]) -> Excerpt:
    lines: dict[int, str] = {}
    margins: dict[int, int] = {}
    first_line, counted = 1, 0
    for start, end, *_ in blocks:
        first_line, counted = first_line + text.count("\n", counted, start), start
        column, code = start - text.rfind("\n", 0, start) - 1, text[start:end]
        starts_midway = column > 0 and not _NO_CODE.match(code)
        indent = "" if starts_midway else _indent_of(code)
        for number, line in enumerate(code.split("\n"), first_line):
            kept = line.lstrip() if column else line.removeprefix(indent)
            margin, column = column + len(line) - len(kept), 0
            if not kept.strip() and number in lines:
                continue
            if lines.get(number, "").strip():
                lines[number] += ";".ljust(margin - margins[number] - len(lines[number])) + kept
            else:
                lines[number], margins[number] = kept, margin
    code = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
    unclosed = [block for block in blocks if not block.is_closed]
    return Excerpt(code, margins, bool(unclosed), any(block.is_fenced for block in unclosed))


def _indent_of(code: str) -> str:
    """What every statement starts with. Lines within brackets and strings need not."""
    first = _FIRST_INDENT.match(code)
    indent, offset = first[1] if first else "", 0
    while indent and offset < len(code):
        if not (code.startswith(indent, offset) or _NO_CODE.match(code, offset)):
            return ""
        offset = next_statement(code, offset)
    return indent


def next_statement(code: str, offset: int) -> int:
    """Where the logical line that starts at `offset` has ended, and the next begins."""
    depth = 0
    for token in _LAYOUT.finditer(code, offset):
        depth += _NESTING.get(token[0], 0)
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(code)
