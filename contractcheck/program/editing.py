"""Rewrites of a program's text. libcst says where and what is needed; every other character stays as it is.

A rewrite gives no edits where the code at the site is not of the form that it needs.
"""

import keyword
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from contractcheck.program.source import LINE_END, Site, Source

# What can stand before `[...]` without brackets.
_PRIMARY = (cst.Name, cst.Attribute, cst.Subscript, cst.Call, cst.Dict, cst.List)
_SHEBANG_OR_ENCODING = re.compile(r"#!|#.*coding[:=]")


class Edit(NamedTuple):
    """Replaces `Source.text[start:end]`."""

    start: int
    end: int
    text: str


Edits = tuple[Edit, ...]


def apply_edits(original: str, edits: Edits) -> str:
    """`original` is the text that the `Source` was made from; it keeps its BOM and each of its line ends."""
    body = original.removeprefix("\ufeff")
    bom = original[: len(original) - len(body)]
    crlf_offsets = [found.start() - count for count, found in enumerate(re.finditer("\r\n", body))]
    newline = found[0] if (found := LINE_END.search(body)) else "\n"
    for edit in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        start, end = (offset + bisect_left(crlf_offsets, offset) for offset in edit[:2])
        body = body[:start] + edit.text.replace("\n", newline) + body[end:]
    return bom + body


def moved(offset: int, edits: Edits) -> tuple[int, int]:
    """The first and last offset that a place may have after the edits. They differ where an edit touches it."""
    first = last = offset
    for start, end, text in edits:
        growth = len(text) - (end - start)
        if start <= offset < end or start == offset:
            first, last = first + start - offset, last + start - offset + len(text)
        elif end <= offset:
            first, last = first + growth, last + growth
    return first, last


def extent(site: Site) -> tuple[int, int]:
    span = site.span
    return site.source.offset_of(span.line, span.column), site.source.offset_of(span.end_line, span.end_column)


def enclosing_call(site: Site) -> Site:
    """The call whose function is named at `site`; failing that, the site itself."""
    calls = (parent for _, parent in _ancestry(site) if isinstance(parent, cst.Call))
    return site if isinstance(site.node, cst.BinaryOperation) else Site(site.source, next(calls, site.span))


def may_be_caught(site: Site) -> bool:
    """Whether a handler may catch what is raised here. A function may be called under any handler of the program."""
    in_function = False
    for child, parent in _ancestry(site):
        in_function |= isinstance(parent, cst.FunctionDef | cst.Lambda)
        if isinstance(parent, cst.Try | cst.TryStar | cst.With) and child is parent.body and _catches(parent):
            return True
    pending: list[cst.CSTNode] = [site.source.module] if in_function and site.source.module else []
    while pending:
        if _catches(node := pending.pop()):
            return True
        pending += node.children
    return False


def is_top_level(site: Site) -> bool:
    return not any(isinstance(parent, cst.FunctionDef) for _, parent in _ancestry(site))


def is_discarded(site: Site) -> bool:
    return isinstance(_parent(site), cst.Expr)


def is_changed_in_place(site: Site, changing_methods: Iterable[str]) -> bool:
    """Whether the value, or a part of it, is stored into, deleted from or changed by one of the methods."""
    for child, parent in _ancestry(site):
        if isinstance(parent, cst.Attribute) and parent.attr.value in changing_methods:
            return True
        if not _continues(child, parent):
            return getattr(parent, "target", None) is child
    return False


def rename_callee(site: Site, old: str, new: str) -> Edits:
    """`old` may have dots, or the hyphens that make Python read it as a subtraction."""
    if isinstance(parent := _parent(site), cst.Attribute) and parent.attr is site.node:
        site = Site(site.source, parent)
    pattern = r"[ \t]*".join(map(re.escape, re.split(r"([.-])", old)))
    found = re.compile(rf"\b{pattern}\b").search(site.source.text, *extent(site))
    return (Edit(*found.span(), new),) if found else ()


def rename_key(site: Site, new: str) -> Edits:
    """For a string literal, or for the `k` of `r.k`, which becomes a subscript."""
    if isinstance(node := site.node, cst.SimpleString):
        literal = _quoted(site, new, node.quote[0])
        return (Edit(*extent(site), literal),) if literal else ()
    attribute, literal = _parent(site), _quoted(site, new)
    if not isinstance(attribute, cst.Attribute) or attribute.attr is not node or not literal:
        return ()
    if isinstance(call := site.source.parent_of(attribute), cst.Call) and call.func is attribute:
        return ()
    dot = site.source.text.index(".", extent(Site(site.source, attribute.dot.whitespace_before))[1])
    return Edit(dot, dot + 1, "["), Edit(*extent(site), literal + "]")


def rename_dict_key(site: Site, old: str, new: str) -> Edits:
    for element in site.node.elements if isinstance(site.node, cst.Dict) else ():
        key = element.key if isinstance(element, cst.DictElement) else None
        if isinstance(key, cst.SimpleString) and key.raw_value == old:
            return rename_key(Site(site.source, key), new)
    return ()


def rename_keyword(site: Site, new: str) -> Edits:
    argument = _parent(site)
    if not isinstance(argument, cst.Arg) or not isinstance(argument.equal, cst.AssignEqual):
        return ()
    if _is_name(new):
        return (Edit(*extent(site), new),)
    literal, (start, end) = _quoted(site, new), _outer_extent(Site(site.source, argument.value))
    is_plain = "#" not in site.source.text[extent(site)[0] : start]
    return (Edit(extent(site)[0], start, f"**{{{literal}: "), Edit(end, end, "}")) if literal and is_plain else ()


def pass_by_keyword(site: Site, name: str) -> Edits:
    if not _is_positional(site):
        return ()
    opening, closing = _brackets(site, isinstance(site.node, cst.GeneratorExp | cst.NamedExpr))
    if _is_name(name):
        return _wrap(site, f"{name}={opening}", closing)
    literal = _quoted(site, name)
    return _wrap(site, f"**{{{literal}: {opening}", closing + "}") if literal else ()


def spread(site: Site) -> Edits:
    opening, closing = _brackets(site, isinstance(site.node, cst.GeneratorExp | cst.NamedExpr))
    return _wrap(site, "*" + opening, closing) if _is_positional(site) else ()


def descend(site: Site, keys: Iterable[str]) -> Edits:
    """`r` becomes `r["a"]["b"]`."""
    literals = [_quoted(site, key) for key in keys]
    if not isinstance(site.node, cst.BaseExpression) or not all(literals):
        return ()
    opening, closing = _brackets(site, not isinstance(site.node, _PRIMARY))
    return _wrap(site, opening, closing + "".join(f"[{literal}]" for literal in literals))


def pass_through(site: Site, function: str) -> Edits:
    """`r` becomes `function(r)`."""
    if not isinstance(site.node, cst.BaseExpression):
        return ()
    start, end = extent(site)
    return Edit(start, start, f"{function}("), Edit(end, end, ")")


def add_await(site: Site) -> Edits:
    if not isinstance(site.node, cst.Call) or not _may_await(site):
        return ()
    start, end = extent(site)
    top, holder = next((child, parent) for child, parent in _ancestry(site) if not _continues(child, parent))
    if top is site.node:
        return () if isinstance(holder, cst.Await) else (Edit(start, start, "await "),)
    if isinstance(holder, cst.Await) and not getattr(top, "lpar", ()):
        # `await f()[0]` has its `await` already, and lacks only the brackets.
        keyword_start, end = extent(Site(site.source, holder))[0], _outer_extent(site)[1]
        return Edit(keyword_start, keyword_start, "("), Edit(end, end, ")")
    opening, closing = _brackets(site, True)
    return Edit(start, start, f"{opening}await "), Edit(end, end, closing)


def add_import(source: Source, module: str) -> Edits:
    """Below the docstring and `__future__` imports, and above the comment that belongs to the next statement."""
    assert source.module is not None
    preamble_end, lines = 0, source.excerpt.code.split("\n")
    for statement in source.module.body:
        if not _is_preamble(statement):
            line = source.span_of((getattr(statement, "decorators", None) or [statement])[0]).line
            while line - 1 > preamble_end and (above := lines[line - 2]).startswith("#"):
                if line <= 3 and _SHEBANG_OR_ENCODING.match(above):
                    break
                line -= 1
            offset = source.offset_of(line, source.column_of(line, 1))
            margin = source.text[source.offset_of(line, 1) : offset]
            return (Edit(offset, offset, f"import {module}\n{margin if margin.isspace() else ''}"),)
        preamble_end = source.span_of(statement).end_line
    return ()


def _is_preamble(statement: cst.CSTNode) -> bool:
    match statement.body[0] if isinstance(statement, cst.SimpleStatementLine) else None:
        case cst.Expr(value=cst.SimpleString()) | cst.ImportFrom(module=cst.Name(value="__future__")):
            return True
    return False


def _parent(site: Site) -> cst.CSTNode | None:
    return site.source.parent_of(site.node) if site.node else None


def _ancestry(site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Each node with its parent, from the site outwards."""
    child = site.node
    while child and (parent := site.source.parent_of(child)):
        yield child, parent
        child = parent


def _continues(child: cst.CSTNode, parent: cst.CSTNode) -> bool:
    """Whether `parent` is `child[...]`, `child.name` or `child(...)`."""
    if isinstance(parent, cst.Call):
        return parent.func is child
    return isinstance(parent, cst.Subscript | cst.Attribute) and parent.value is child


def _catches(node: cst.CSTNode) -> bool:
    # A context manager may swallow the exception, as `suppress` does.
    return isinstance(node, cst.With) or (isinstance(node, cst.Try | cst.TryStar) and bool(node.handlers))


def _may_await(site: Site) -> bool:
    for child, parent in _ancestry(site):
        # An `await` would turn a generator expression into an asynchronous one, which `sum` or `list` cannot read.
        if isinstance(parent, cst.Lambda | cst.GeneratorExp | cst.ClassDef):
            return False
        if isinstance(parent, cst.FunctionDef) and child is parent.body:
            return parent.asynchronous is not None
    return True


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _is_positional(site: Site) -> bool:
    return isinstance(argument := _parent(site), cst.Arg) and not argument.keyword and not argument.star


def _quoted(site: Site, text: str, preferred: str = '"') -> str | None:
    """A literal that is valid at `site`. Before Python 3.12, an f-string cannot hold its own quote or a backslash."""
    taken = [parent.quote for _, parent in _ancestry(site) if isinstance(parent, cst.FormattedString)]
    if text.isprintable() and "\\" not in text and not any(quote[0] in text for quote in taken):
        for quote in (preferred, '"', "'"):
            if quote not in taken and quote not in text:
                return quote + text + quote
    return None if taken else repr(text)


def _outer_extent(site: Site) -> tuple[int, int]:
    """With the brackets around the expression."""
    if isinstance(node := site.node, cst.BaseExpression) and node.lpar:
        return extent(Site(site.source, node.lpar[0]))[0], extent(Site(site.source, node.rpar[-1]))[1]
    return extent(site)


def _brackets(site: Site, are_needed: bool) -> tuple[str, str]:
    return ("(", ")") if are_needed and not getattr(site.node, "lpar", ()) else ("", "")


def _wrap(site: Site, before: str, after: str) -> Edits:
    start, end = _outer_extent(site)
    return tuple(edit for edit in (Edit(start, start, before), Edit(end, end, after)) if edit.text)
