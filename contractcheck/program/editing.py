"""Rewrites of a program's text. libcst says where and what is needed; every other character stays as it is.

A rewrite gives no edits where the code at the site is not of the form that it needs.
"""

import keyword
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import libcst as cst

from contractcheck.program.source import LINE_END, Site, Source
from contractcheck.program.usage import ancestry, continues, literal_of, parent_of

# What can stand before `[...]` without brackets.
_PRIMARY = (cst.Name, cst.Attribute, cst.Subscript, cst.Call, cst.Dict, cst.List)
SHEBANG_OR_ENCODING = re.compile(r"#!|#.*coding[:=]")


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


def replace(site: Site, text: str) -> Edits:
    return (Edit(*extent(site), text),)


def rewrite_literal(site: Site, value: object) -> Edits:
    if literal_of(site.node) is None:
        return ()
    quote = site.node.quote[0] if isinstance(site.node, cst.SimpleString) else '"'
    text = _quoted(site, value, quote) if isinstance(value, str) else repr(value)
    return replace(site, text) if text else ()


def swap(first: Site, second: Site) -> Edits:
    one, other, text = _outer_extent(first), _outer_extent(second), first.source.text
    return Edit(*one, text[slice(*other)]), Edit(*other, text[slice(*one)])


def rename_callee(site: Site, old: str, new: str) -> Edits:
    """`old` may have dots, or the hyphens that make Python read it as a subtraction."""
    if isinstance(parent := parent_of(site), cst.Attribute) and parent.attr is site.node:
        site = Site(site.source, parent)
    pattern = r"[ \t]*".join(map(re.escape, re.split(r"([.-])", old)))
    found = re.compile(rf"\b{pattern}\b").search(site.source.text, *extent(site))
    return (Edit(*found.span(), new),) if found else ()


def rename_key(site: Site, new: str, as_attribute: bool = False) -> Edits:
    """For the string of `r["k"]` or `r.get("k")`, or for the `k` of `r.k`."""
    attribute, literal = parent_of(site), _quoted(site, new)
    if isinstance(node := site.node, cst.SimpleString):
        if not as_attribute:
            return rewrite_literal(site, new)
        read = next((parent for _, parent in ancestry(site) if isinstance(parent, cst.BaseExpression)), None)
        if not isinstance(read, cst.Subscript) or not _is_name(new):
            return ()
        return (Edit(_outer_extent(Site(site.source, read.value))[1], extent(Site(site.source, read))[1], f".{new}"),)
    if not isinstance(attribute, cst.Attribute) or attribute.attr is not node or not literal:
        return ()
    if as_attribute:
        return replace(site, new) if _is_name(new) else ()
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
    argument = parent_of(site)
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


def pass_by_position(keyword_site: Site, stars: str) -> Edits:
    if not isinstance(argument := parent_of(keyword_site), cst.Arg) or argument.keyword is not keyword_site.node:
        return ()
    return (Edit(extent(keyword_site)[0], _outer_extent(Site(keyword_site.source, argument.value))[0], stars),)


def pass_inside(keyword_site: Site, holder: str) -> Edits:
    """`k=v` becomes `holder={"k": v}`."""
    argument = parent_of(keyword_site)
    literal = _quoted(keyword_site, keyword_site.text)
    if not isinstance(argument, cst.Arg) or not argument.keyword or not literal or not _is_name(holder):
        return ()
    start, end = _outer_extent(Site(keyword_site.source, argument.value))
    return Edit(extent(keyword_site)[0], start, f"{holder}={{{literal}: "), Edit(end, end, "}")


def pass_as_dict(site: Site, keys: Sequence[str], through: tuple[str, str] | None) -> Edits:
    """All the arguments in one dict, the positional ones under `keys`. `through` is a dispatcher and a tool's name."""
    call, source = site.node, site.source
    if not isinstance(call, cst.Call) or any(isinstance(each.value, cst.GeneratorExp) for each in call.args):
        return ()
    positional = [each for each in call.args if not each.keyword and each.star != "**"]
    is_dict_already = not keys and len(positional) == len(call.args) == 1
    if any(each.star for each in positional) or not (is_dict_already or len(positional) == len(keys)):
        return ()
    opening = extent(Site(source, call.whitespace_before_args))[1]
    lead = f"{_quoted(site, through[1])}, " if through else ""
    edits = list(replace(Site(source, call.func), through[0])) if through else []
    if is_dict_already or not call.args:
        return (*edits, Edit(opening, opening, lead + "{}" * (not call.args)))
    names = iter(keys)
    for argument in call.args:
        start, end = _outer_extent(Site(source, argument.value))
        brace = f"{lead}{{" if argument is call.args[0] else ""
        if argument.star:
            edits.append(Edit(opening, opening, brace))
        else:
            key = _quoted(site, argument.keyword.value if argument.keyword else next(names))
            first = extent(Site(source, argument.keyword))[0] if argument.keyword else start
            edits.append(Edit(first, start, f"{brace}{key}: "))
    return (*(edit for edit in edits if edit.text), Edit(end, end, "}"))


def spread(site: Site, stars: str = "*") -> Edits:
    opening, closing = _brackets(site, isinstance(site.node, cst.GeneratorExp | cst.NamedExpr))
    return _wrap(site, stars + opening, closing) if _is_positional(site) else ()


def descend(site: Site, steps: Iterable[tuple[str, bool]]) -> Edits:
    """`r` becomes `r["a"].b`. Each step is a name, and whether it is an attribute's."""
    suffix = ""
    for name, is_attribute in steps:
        if not (written := (name if _is_name(name) else None) if is_attribute else _quoted(site, name)):
            return ()
        suffix += f".{written}" if is_attribute else f"[{written}]"
    return append(site, suffix)


def append(site: Site, suffix: str) -> Edits:
    opening, closing = _brackets(site, not isinstance(site.node, _PRIMARY))
    return _wrap(site, opening, closing + suffix) if isinstance(site.node, cst.BaseExpression) else ()


def read_other_key(read: Site, new: str) -> Edits:
    """For the whole of `r["k"]` or `r.k`."""
    if isinstance(node := read.node, cst.Attribute):
        return rename_key(Site(read.source, node.attr), new, as_attribute=True)
    key = getattr(node.slice[0].slice, "value", None) if isinstance(node, cst.Subscript) else None
    return rewrite_literal(Site(read.source, key), new) if key else ()


def drop_read(owner: Site) -> Edits:
    """`r["k"]` or `r.k` becomes `r`."""
    read = parent_of(owner)
    if not isinstance(read, cst.Subscript | cst.Attribute) or read.value is not owner.node:
        return ()
    user = owner.source.parent_of(read)
    if getattr(user, "func", None) is read or getattr(user, "target", None) is read:
        return ()
    return (Edit(_outer_extent(owner)[1], extent(Site(owner.source, read))[1], ""),)


def read_from_each(owner: Site, read: Site, name: str = "each") -> Edits:
    """`rows["k"]` becomes `[each["k"] for each in rows]`."""
    (start, middle), end, text = _outer_extent(owner), extent(read)[1], owner.source.text
    if re.search(rf"\b{name}\b", text[middle:end]):
        return ()
    return (Edit(start, end, f"[{name}{text[middle:end]} for {name} in {text[start:middle]}]"),)


def _add_last_line(source: Source, statement_text: str) -> Edits:
    """At the top level, below the last statement."""
    assert source.module is not None
    span = source.span_of(source.module.body[-1])
    end = source.offset_of(span.end_line, 1) + len(source.lines[span.end_line - 1])
    return (Edit(end, end, f"\n{source.lines[span.line - 1][: span.column - 1]}{statement_text}"),)


def pass_through(site: Site, function: str, first: str = "") -> Edits:
    """`r` becomes `function(r)`."""
    opening, closing = _brackets(
        site, isinstance(site.node, cst.Tuple) or (bool(first) and isinstance(site.node, cst.GeneratorExp))
    )
    is_bracketed = isinstance(site.node, cst.Tuple | cst.GeneratorExp)
    start, end = _outer_extent(site) if is_bracketed else extent(site)
    edits = Edit(start, start, f"{function}({first}{opening}"), Edit(end, end, f"{closing})")
    return edits if isinstance(site.node, cst.BaseExpression) else ()


def put_in_list(site: Site) -> Edits:
    return _wrap(site, "[", "]") if isinstance(site.node, cst.BaseExpression) else ()


def unwrap(call: Site, argument: Site) -> Edits:
    """`function(r)` becomes `r`."""
    if not isinstance(node := call.node, cst.Call) or [each.value for each in node.args] != [argument.node]:
        return ()
    (start, end), (first, last) = extent(call), _outer_extent(argument)
    stands_alone = isinstance(parent_of(call), cst.Assign | cst.Arg | cst.Return | cst.Expr)
    is_whole = isinstance(argument.node, _PRIMARY) or (stands_alone and isinstance(argument.node, cst.Await))
    if is_whole and "\n" not in call.source.text[start:end]:
        return Edit(start, first, ""), Edit(last, end, "")
    return (
        replace(Site(call.source, node.func), "")
        if not node.args[0].keyword and "," not in call.source.text[last:end]
        else ()
    )


def drop_await(site: Site) -> Edits:
    if not isinstance(site.node, cst.Await):
        return ()
    return (Edit(extent(site)[0], _outer_extent(Site(site.source, site.node.expression))[0], ""),)


def add_await(site: Site) -> Edits:
    if not isinstance(site.node, cst.Call) or not _may_await(site):
        return ()
    start, end = extent(site)
    top, holder = next((child, parent) for child, parent in ancestry(site) if not continues(child, parent))
    if top is site.node:
        return () if isinstance(holder, cst.Await) else (Edit(start, start, "await "),)
    if isinstance(holder, cst.Await) and not getattr(top, "lpar", ()):
        # `await f()[0]` has its `await` already, and lacks only the brackets.
        keyword_start, end = extent(Site(site.source, holder))[0], _outer_extent(site)[1]
        return Edit(keyword_start, keyword_start, "("), Edit(end, end, ")")
    opening, closing = _brackets(site, True)
    return Edit(start, start, f"{opening}await "), Edit(end, end, closing)


def add_import(source: Source, statement_text: str) -> Edits:
    """Below the docstring and `__future__` imports, and above the comment that belongs to the next statement."""
    assert source.module is not None
    preamble_end, lines = 0, source.excerpt.code.split("\n")
    for statement in source.module.body:
        if not _is_preamble(statement):
            line = source.span_of((getattr(statement, "decorators", None) or [statement])[0]).line
            while line - 1 > preamble_end and (above := lines[line - 2]).startswith("#"):
                if line <= 3 and SHEBANG_OR_ENCODING.match(above):
                    break
                line -= 1
            offset = source.offset_of(line, source.column_of(line, 1))
            margin = source.text[source.offset_of(line, 1) : offset]
            return (Edit(offset, offset, f"{statement_text}\n{margin if margin.isspace() else ''}"),)
        preamble_end = source.span_of(statement).end_line
    return ()


def show_last(source: Source, function: str, is_printed: bool) -> Edits:
    """Gives `function` what the program ends with: an expression, a `return`, a variable, or an uncalled function.

    `is_printed` says that such a function gives the answer itself.
    """
    last: cst.CSTNode | None = source.module.body[-1] if source.module and source.module.body else None
    match last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last:
        case cst.Expr(value=value) if not isinstance(value, cst.SimpleString):
            return pass_through(Site(source, value), function)
        case cst.Return(value=cst.BaseExpression() as value) as statement:
            start, (first, end) = extent(Site(source, statement))[0], _outer_extent(Site(source, value))
            return Edit(start, first, f"{function}("), Edit(end, end, ")")
        case (
            cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))])
            | cst.AnnAssign(target=cst.Name(value=name))
        ):
            return _add_last_line(source, f"{function}({name})")
        case cst.FunctionDef(name=cst.Name(value=name), asynchronous=None, decorators=[], params=parameters):
            needed = [*parameters.posonly_params, *parameters.params, *parameters.kwonly_params]
            if all(each.default for each in needed) and not source.mentions[name][1:]:
                return _add_last_line(source, f"{name}()" if is_printed else f"{function}({name}())")
    return ()


def _is_preamble(statement: cst.CSTNode) -> bool:
    match statement.body[0] if isinstance(statement, cst.SimpleStatementLine) else None:
        case cst.Expr(value=cst.SimpleString()) | cst.ImportFrom(module=cst.Name(value="__future__")):
            return True
    return False


def _may_await(site: Site) -> bool:
    for child, parent in ancestry(site):
        # An `await` would turn a generator expression into an asynchronous one, which `sum` or `list` cannot read.
        if isinstance(parent, cst.Lambda | cst.GeneratorExp | cst.ClassDef):
            return False
        if isinstance(parent, cst.FunctionDef) and child is parent.body:
            return parent.asynchronous is not None
    return True


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _is_positional(site: Site) -> bool:
    return isinstance(argument := parent_of(site), cst.Arg) and not argument.keyword and not argument.star


def _quoted(site: Site, text: str, preferred: str = '"') -> str | None:
    """A literal that is valid at `site`. Before Python 3.12, an f-string cannot hold its own quote or a backslash."""
    taken = [parent.quote for _, parent in ancestry(site) if isinstance(parent, cst.FormattedString)]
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
