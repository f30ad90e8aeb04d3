"""Parses a candidate behind the guard, or says why it cannot be."""

import ast
import keyword
import re
from dataclasses import dataclass, replace
from typing import Literal

import libcst as cst

from contractcheck.program.excerpts import excerpt_of
from contractcheck.program.guard import MAX_CHARACTERS, MAX_DEPTH, MAX_TOKENS, is_surely_small, size_of
from contractcheck.program.lower_expressions import InvalidSyntax
from contractcheck.program.lower_statements import Lowering
from contractcheck.program.nodes import Module
from contractcheck.program.source import Site, Source, Span
from contractcheck.quiet import quietly
from contractcheck.stack import has_a_large_stack, on_a_large_stack

# A program no deeper than this parses on the smallest stack.
_SHALLOW = 20
RESERVED_ARGUMENT = re.compile(rf"[(,]\s*({'|'.join(keyword.kwlist)})\s*=(?!=)")
_STRING_OR_DELIMITER = re.compile(r"'''|\"\"\"|\\\n|^[ \t]*+(?P<delimiter>```|</code>|End Action)", re.MULTILINE)
_SENTENCE = re.compile(r"[A-Z][a-z',]*+(?: [A-Za-z',]++){2}")
_GIVE_A_BLOCK = "give the program in a fenced code block, or alone"


@dataclass(frozen=True)
class Refusal:
    kind: Literal["syntax", "limit"]
    site: Site
    message: str
    help: str | None = None
    # Whether the text is a model's reply with code in it, where only plain code will do.
    is_reply: bool = False


def parse(source: Source, verbatim: bool = False) -> Module | Refusal:
    """Only a text that is surely not Python is searched for code, so a valid program is never read as another.

    `verbatim` is for a text that its host will run exactly as it is.
    """
    if len(source.text) > MAX_CHARACTERS:
        message = f"the program has {len(source.text):,} characters; the limit is {MAX_CHARACTERS:,}"
        return Refusal("limit", _site_at(source, 0), message, "split it into steps")
    whole = _parsed(source) if source.text else Module(source, (), is_async=False)
    if isinstance(whole, Module) or source.module:
        return whole
    excerpt = excerpt_of(source.text) if whole.kind == "syntax" or _is_surely_a_reply(source.text) else None
    if excerpt is None or verbatim:
        return replace(whole, is_reply=excerpt is not None and excerpt.code != source.text)
    source.excerpt = excerpt
    if not excerpt.code.strip():
        return Refusal("syntax", Site(source, Span(1, 1, 1, 2)), "the reply holds no Python code", _GIVE_A_BLOCK)
    part = _parsed(source)
    if isinstance(part, Refusal) and part.kind == "syntax" and excerpt.is_cut_off and not part.help:
        return replace(part, help="the reply ends inside its code block; give the whole program")
    return part


def _is_surely_a_reply(text: str) -> bool:
    """Prose can look too deep to be parsed. Then only a line that no Python has, and no string can hide, will do."""
    found = _STRING_OR_DELIMITER.search(text)
    return found is not None and found["delimiter"] is not None


def _parsed(source: Source) -> Module | Refusal:
    code = source.excerpt.code
    if has_a_large_stack() and is_surely_small(code) and "\0" not in code:
        return _lowered(source)
    offset, tokens, depth = size_of(code)
    if tokens > MAX_TOKENS:
        message = f"the program has more than {MAX_TOKENS:,} tokens"
        return Refusal("limit", _site_at(source, offset), message, "split it into steps")
    if depth > MAX_DEPTH:
        message = f"the program nests or chains more than {MAX_DEPTH} levels deep"
        return Refusal("limit", _site_at(source, offset), message, "break the expression into statements")
    if "\0" in code:
        return Refusal("syntax", _site_at(source, code.index("\0")), "the program holds a null character")
    return _lowered(source) if depth <= _SHALLOW else on_a_large_stack(lambda: _lowered(source))


def _lowered(source: Source) -> Module | Refusal:
    try:
        source.module = cst.parse_module(source.for_libcst)
        return Lowering(source).program(source.module)
    except InvalidSyntax as error:
        return Refusal("syntax", error.site, str(error))
    except UnicodeEncodeError as error:
        return Refusal("syntax", _site_at(source, error.start), "the program holds a lone surrogate, which is not text")
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError) as error:
        return _explained(source, error)
    except RecursionError:
        return Refusal("limit", _site_at(source, 0), "the program nests too deeply for the stack that is left")


def _explained(source: Source, error: Exception) -> Refusal:
    """libcst lists every token that could have come next; CPython says what is wrong."""
    try:
        with quietly():
            ast.parse(source.excerpt.code)
    except SyntaxError as explained:
        line, column = explained.lineno or 1, max(explained.offset or 1, 1)
        # On 3.11 a newer f-string is refused first, and is not the fault.
        if not explained.msg.startswith("f-string") or not isinstance(error, cst.ParserSyntaxError):
            return Refusal("syntax", _point(source, line, column), explained.msg, _advice(source, line))
    except (ValueError, RecursionError, MemoryError):
        pass
    line, column = (error.raw_line, error.raw_column + 1) if isinstance(error, cst.ParserSyntaxError) else (1, 1)
    return Refusal("syntax", _point(source, line, column), "invalid syntax", _advice(source, line))


def _advice(source: Source, line: int) -> str | None:
    text = "".join(source.lines[line - 1 : line])
    if reserved := RESERVED_ARGUMENT.search(f",{text}"):
        return f'`{reserved[1]}` is a Python keyword; pass it as `**{{"{reserved[1]}": ...}}`'
    if re.match(r"\s*((export )?(const|let|var) [\w{[]|(async )?function \w+\(|import .* from ['\"])", text):
        return "this is JavaScript or TypeScript, and only Python is checked: write the program in Python"
    return _GIVE_A_BLOCK if _SENTENCE.match(text) else None


def _site_at(source: Source, offset: int) -> Site:
    code = source.excerpt.code
    return _point(source, code.count("\n", 0, offset) + 1, offset - code.rfind("\n", 0, offset))


def _point(source: Source, line: int, column: int) -> Site:
    """For a place in the excerpt."""
    line = min(line, len(source.lines))
    column = min(source.column_of(line, column), len(source.lines[line - 1]) + 1)
    return Site(source, Span(line, column, line, column + 1))
