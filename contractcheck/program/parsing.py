"""Parses a candidate behind the guard, or says why it cannot be."""

import ast
import keyword
import re
import warnings
from dataclasses import dataclass
from typing import Literal

import libcst as cst

from contractcheck.program.guard import MAX_CHARACTERS, MAX_DEPTH, too_deep_at
from contractcheck.program.lower_expressions import InvalidSyntax
from contractcheck.program.lower_statements import Lowering
from contractcheck.program.nodes import Program
from contractcheck.program.source import Site, Source, Span

_RESERVED_ARGUMENT = re.compile(rf"[(,]\s*({'|'.join(keyword.kwlist)})\s*=(?!=)")


@dataclass(frozen=True)
class Refusal:
    kind: Literal["syntax", "limit"]
    site: Site
    message: str
    help: str | None = None


def parse(source: Source) -> Program | Refusal:
    text = source.text
    if len(text) > MAX_CHARACTERS:
        message = f"the program has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
        return Refusal("limit", _site_at(source, 0), message, "split it into steps")
    if (offset := too_deep_at(text)) is not None:
        message = f"the program nests or chains more than {MAX_DEPTH} levels deep"
        return Refusal("limit", _site_at(source, offset), message, "break the expression into statements")
    if "\0" in text:
        return Refusal("syntax", _site_at(source, text.index("\0")), "the program holds a null character")
    try:
        source.module = cst.parse_module(text)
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
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source.text)
    except SyntaxError as explained:
        line, column = explained.lineno or 1, max(explained.offset or 1, 1)
        # On 3.11 a newer f-string is refused first, and is not the fault.
        if not explained.msg.startswith("f-string") or not isinstance(error, cst.ParserSyntaxError):
            site = Site(source, Span(line, column, line, column + 1))
            return Refusal("syntax", site, explained.msg, _advice(source, line))
    except (ValueError, RecursionError, MemoryError):
        pass
    line, column = (error.raw_line, error.raw_column + 1) if isinstance(error, cst.ParserSyntaxError) else (1, 1)
    line = min(line, len(source.lines))
    return Refusal(
        "syntax", Site(source, Span(line, column, line, column + 1)), "invalid syntax", _advice(source, line)
    )


def _advice(source: Source, line: int) -> str | None:
    text = "".join(source.lines[line - 1 : line])
    if reserved := _RESERVED_ARGUMENT.search(f",{text}"):
        return f'`{reserved[1]}` is a Python keyword; pass it as `**{{"{reserved[1]}": ...}}`'
    return "give the code alone, without Markdown fences" if text.lstrip().startswith("```") else None


def _site_at(source: Source, offset: int) -> Site:
    line = source.text.count("\n", 0, offset) + 1
    column = offset - source.text.rfind("\n", 0, offset)
    return Site(source, Span(line, column, line, column + 1))
