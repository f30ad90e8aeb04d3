"""Measures how large and how deep a syntax tree would be, before it is built.

libcst's native parser recurses on brackets, operator chains, adjacent strings and `elif`s, and takes the whole
process down when its stack ends. `ast` cannot vet a program for it: it flattens some of those chains, and rejects
syntax newer than the running Python. So the depth is bounded from the tokens, which can only overestimate.
"""

import keyword
import re
from dataclasses import dataclass
from typing import NamedTuple

MAX_CHARACTERS = 1_000_000
# Line ends and comments count. Within this, libcst needs a few seconds and about 200 MB.
MAX_TOKENS = 200_000
MAX_DEPTH = 200

_BRACKET_COST = 3
_BLOCK_COST = 3
_CLAUSES = frozenset(keyword.kwlist) - {"True", "False", "None"}
_TOKEN = re.compile(
    r"""[ \t\f]*(?:
        (?P<quote>(?P<prefix>[rRbBuUfFtT]{0,2})(?P<mark>'''|\"\"\"|'|"))
      | (?P<word>[^\W\d]\w*) | (?P<skip>0[xXoObB][\da-fA-F_]+|\d[\d_]*(?:\.[\d_]*)?|\#[^\n]*|\\\n|\Z)
      | (?P<newline>\n[ \t\f]*) | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<other>.)
    )""",
    re.VERBOSE,
)
_MARKS = ("'''", '"""', "'", '"')
_PLAIN_TEXT = {mark: re.compile(rf"(?:\\.|(?!{mark})[^\\])*+(?:{mark})?", re.DOTALL) for mark in _MARKS}
_FORMATTED_TEXT = {mark: re.compile(rf"(?:\\[^{{}}]|\{{\{{|(?!{mark})[^{{])*+") for mark in _MARKS}
_SHORT = 2000
_INDENT = re.compile(r"\n[ \t\f]*")
_LINK = re.compile(rf"[^\w \t\n()\[\]{{}}]|(?:{'|'.join(sorted(_CLAUSES))})\b")
_FORMAT_SPEC = re.compile(r"[^{}]*+")


@dataclass(slots=True)
class _Group:
    """A logical line, a bracket, or a replacement field of an f-string."""

    # The depth at which the current comma-separated element starts, and the deepest reached in the group.
    floor: int
    deepest: int = 0
    # For a replacement field, the quote that ends its string; "" inside a format spec.
    mark: str | None = None
    open_lambdas: int = 0
    in_comprehension: bool = False


class Size(NamedTuple):
    """Of the text up to `offset`: its end, or the token with which it passes a limit."""

    offset: int
    tokens: int
    depth: int


def is_surely_small(text: str) -> bool:
    """Whether it is within the limits even if all that can deepen a tree does. Most programs are, and this is quick."""
    if len(text) > _SHORT:
        return False
    brackets, indents = sum(map(text.count, "([{")), len({"\n", *_INDENT.findall(text)})
    # An `elif` or `else` also lengthens a chain.
    links = len(_LINK.findall(text)) + text.count("el")
    return links + _BRACKET_COST * brackets + _BLOCK_COST * indents <= MAX_DEPTH


def size_of(text: str) -> Size:
    return _Gauge(text).run()


class _Gauge:
    def __init__(self, text: str) -> None:
        self.text, self.offset, self.depth = text, 0, 0
        self.groups = [_Group(0)]
        # The open blocks, as their indentation and the length of their `elif` chain.
        self.blocks = [[0, 0]]
        self.indent: int | None = 0

    def run(self) -> Size:
        after_string, tokens, deepest = False, 0, 0
        while self.offset < len(self.text) and tokens <= MAX_TOKENS:
            token = _TOKEN.match(self.text, self.offset)
            assert token is not None
            self.offset, kind, tokens = token.end(), token.lastgroup, tokens + 1
            if kind == "skip":
                continue
            if kind == "newline":
                if len(self.groups) == 1:
                    self.indent, after_string = len(token["newline"].expandtabs()) - 1, False
                continue
            if self.indent is not None:
                self._start_line(self.indent, token["word"])
            closes_string = kind == "close" and self.groups[-1].mark is not None
            self._take(token, after_string)
            after_string = kind == "quote" or closes_string
            if self.depth > deepest and (deepest := self.depth) > MAX_DEPTH:
                return Size(token.start(kind or 0), tokens, deepest)
        return Size(min(self.offset, len(self.text)), tokens, deepest)

    def _start_line(self, indent: int, first_word: str | None) -> None:
        while self.blocks[-1][0] > indent:
            self.blocks.pop()
        if self.blocks[-1][0] < indent:
            self.blocks.append([indent, 0])
        self.blocks[-1][1] = self.blocks[-1][1] + 1 if first_word in ("elif", "else") else 0
        self.depth = sum(_BLOCK_COST + chain for _, chain in self.blocks)
        self.groups, self.indent = [_Group(self.depth)], None

    def _take(self, token: re.Match[str], after_string: bool) -> None:
        kind, group = token.lastgroup, self.groups[-1]
        if kind == "word":
            word = token["word"]
            self.depth += word in _CLAUSES
            group.open_lambdas += word == "lambda"
            group.in_comprehension |= word == "for" and len(self.groups) > 1
        elif kind == "quote":
            self.depth += after_string
            if "f" in token["prefix"].lower() or "t" in token["prefix"].lower():
                self._read_formatted(token["mark"])
            else:
                self._skip(_PLAIN_TEXT[token["mark"]])
        elif kind == "open":
            self._open()
        elif kind == "close":
            self._close()
        elif token["other"] in ",;" and not group.open_lambdas and not group.in_comprehension:
            group.deepest, self.depth = max(group.deepest, self.depth), group.floor
        elif token["other"] == ":" and group.mark is not None:
            self._read_format_spec()
        else:
            group.open_lambdas -= token["other"] == ":" and group.open_lambdas > 0
            self.depth += 1

    def _open(self, mark: str | None = None) -> None:
        self.depth += _BRACKET_COST
        self.groups.append(_Group(self.depth, mark=mark))

    def _close(self) -> None:
        if len(self.groups) == 1:
            return
        group = self.groups.pop()
        # A call or subscript is one link of a chain. What it encloses counts towards the chain only by its excess,
        # so `(a+...+z)+...+z`, nested, cannot grow without bound, while `f(x) + f(y) + ...` stays cheap.
        excess = max(0, max(group.deepest, self.depth) - group.floor - MAX_DEPTH // 10)
        self.depth = group.floor - _BRACKET_COST + excess + (group.mark is None)
        if group.mark:
            self._read_formatted(group.mark)
        elif group.mark is not None:
            self._read_format_spec()

    def _read_formatted(self, mark: str) -> None:
        self._skip(_FORMATTED_TEXT[mark])
        if self.text.startswith("{", self.offset):
            self.offset += 1
            self._open(mark)
        else:
            self.offset += len(mark)

    def _read_format_spec(self) -> None:
        self._skip(_FORMAT_SPEC)
        if self.text.startswith("{", self.offset):
            self.offset += 1
            self._open("")

    def _skip(self, pattern: re.Pattern[str]) -> None:
        found = pattern.match(self.text, self.offset)
        self.offset = found.end() if found else self.offset
