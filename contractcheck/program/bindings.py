"""The statements that bind a name, by syntax alone, and the edits that remove them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst
from libcst.helpers import get_full_name_for_node

from contractcheck.program.editing import SHEBANG_OR_ENCODING, Edit, Edits, extent
from contractcheck.program.source import Site, Source
from contractcheck.program.usage import ancestry, parent_of

# A use of an imported name, and each attribute above it, with the dotted path that it stands for.
Use = list[tuple[Site, str]]


class Imported(NamedTuple):
    path: str
    uses: list[Use]


def imported_at(site: Site) -> list[Imported]:
    """For a `from` import, or for one module of a plain import. A `*` gives no names."""
    alias = parent_of(site)
    if isinstance(alias, cst.ImportAlias):
        path = alias.evaluated_name if alias.asname else alias.evaluated_name.partition(".")[0]
        return [_imported(site.source, alias.evaluated_alias or path, path)]
    if not isinstance(node := site.node, cst.ImportFrom) or isinstance(node.names, cst.ImportStar):
        return []
    module = (node.module and get_full_name_for_node(node.module)) or ""
    return [
        _imported(site.source, each.evaluated_alias or each.evaluated_name, f"{module}.{each.evaluated_name}")
        for each in node.names
    ]


def _imported(source: Source, name: str, path: str) -> Imported:
    uses = []
    for mention in _outside_imports(source, name):
        uses.append(use := [(mention, path)])
        while isinstance(above := parent_of(use[-1][0]), cst.Attribute):
            use.append((Site(source, above), f"{use[-1][1]}.{above.attr.value}"))
    return Imported(path, uses)


def _outside_imports(source: Source, name: str) -> Iterator[Site]:
    for mention in (Site(source, each) for each in source.mentions.get(name, ())):
        if not any(isinstance(parent, cst.Import | cst.ImportFrom) for _, parent in ancestry(mention)):
            yield mention


def _is_callee(site: Site) -> bool:
    return isinstance(call := parent_of(site), cst.Call) and call.func is site.node


def is_only_called(source: Source, name: str) -> bool:
    return all(map(_is_callee, _outside_imports(source, name)))


def definitions_of(source: Source, name: str) -> list[Site]:
    """Each `def` and `class` of that name. Also what is assigned to it, if that is a lambda or is only ever called."""
    found, assigned, is_read = list[Site](), list[Site](), False
    for mention in _outside_imports(source, name):
        parent = parent_of(mention)
        if isinstance(parent, cst.FunctionDef | cst.ClassDef) and parent.name is mention.node:
            holder = source.parent_of(source.parent_of(parent) or parent)
            found += [] if isinstance(holder, cst.ClassDef) else [Site(source, parent)]
        elif statement := _assignment_to(mention):
            (found if isinstance(statement.value, cst.Lambda) else assigned).append(Site(source, statement))
        elif not _is_callee(mention):
            is_read = True
    return found if is_read else found + assigned


def _assignment_to(name: Site) -> cst.Assign | cst.AnnAssign | None:
    """To the name, or to an attribute of it, as a mock's `return_value` is."""
    target, above = next(pair for pair in ancestry(name) if not isinstance(pair[1], cst.Attribute))
    if isinstance(above, cst.AnnAssign):
        return above if above.target is target else None
    statement = name.source.parent_of(above) if isinstance(above, cst.AssignTarget) else None
    return statement if isinstance(statement, cst.Assign) and len(statement.targets) == 1 else None


def names_within(site: Site) -> set[str]:
    """Those that are called, or asked for a member."""
    return {
        name
        for name, mentions in site.source.mentions.items()
        for mention in (Site(site.source, each) for each in mentions)
        if _is_callee(mention) or isinstance(parent_of(mention), cst.Attribute)
        if any(parent is site.node for _, parent in ancestry(mention))
    }


def unseen_stand_ins(source: Source, is_tool: Callable[[str], object]) -> Iterator[tuple[Site, Site]]:
    """The name and a call of each function that is decorated, or that is the fallback for an import of itself."""
    for node in source.nodes:
        if not isinstance(node, cst.FunctionDef) or not is_tool(name := node.name.value):
            continue
        holders = [parent for _, parent in ancestry(Site(source, node))]
        is_decorated = node.decorators and not any(isinstance(p, cst.If | cst.Try | cst.ClassDef) for p in holders)
        is_fallback = isinstance(holders[1:] and holders[1], cst.ExceptHandler) and any(
            isinstance(each, cst.ImportFrom) and not isinstance(each.names, cst.ImportStar) and name in _members(each)
            for each in _statements(getattr(holders[2], "body", None))
        )
        others = [each for each in _outside_imports(source, name) if each.node is not node.name]
        if (is_decorated or is_fallback) and others and all(map(_is_callee, others)):
            yield Site(source, node.name), others[0]


def _members(statement: cst.ImportFrom) -> list[str]:
    return [] if isinstance(statement.names, cst.ImportStar) else [each.evaluated_name for each in statement.names]


def drop_import(site: Site) -> Edits:
    """For a `from` import, or for one module of a plain import."""
    source, alias = site.source, parent_of(site)
    statement = source.parent_of(alias) if isinstance(alias, cst.ImportAlias) else site.node
    if alias and isinstance(statement, cst.Import) and statement.names[1:]:
        return _drop_among(source, statement.names, {alias})
    return drop_statements([Site(source, statement)]) if isinstance(statement, cst.Import | cst.ImportFrom) else ()


def drop_statements(sites: Sequence[Site], defining: Collection[str] = ()) -> Edits:
    """A block that would be empty gets a `pass`. A `try` that only looks for the names in `defining` goes whole."""
    if not sites:
        return ()
    source, dropped = sites[0].source, {site.node for site in sites if site.node}
    for node in list(dropped):
        attempt = next((parent for _, parent in ancestry(Site(source, node)) if isinstance(parent, cst.Try)), None)
        if attempt and not attempt.orelse and not attempt.finalbody:
            fallbacks = [each for handler in attempt.handlers for each in _statements(handler.body)]
            is_probe = all(_looks_for(each, defining) for each in _statements(attempt.body))
            dropped |= {attempt} if is_probe and dropped.issuperset(fallbacks) else set()
    for node in list(dropped):
        if isinstance(line := source.parent_of(node), cst.SimpleStatementLine) and dropped.issuperset(line.body):
            dropped.add(line)
    outermost = {node for node in dropped if not any(p in dropped for _, p in ancestry(Site(source, node)))}
    edits: list[Edit] = []
    for block in {source.parent_of(node) for node in outermost}:
        if isinstance(block, cst.Module | cst.IndentedBlock):
            edits += _drop_lines(source, block, outermost, with_comments=bool(defining))
        elif isinstance(block, cst.SimpleStatementLine | cst.SimpleStatementSuite):
            edits += _drop_among(source, block.body, outermost)
    return tuple(sorted(edits))


def _statements(block: object) -> Iterator[cst.CSTNode]:
    for line in block.body if isinstance(block, cst.IndentedBlock | cst.SimpleStatementSuite) else ():
        yield from line.body if isinstance(line, cst.SimpleStatementLine) else [line]


def _looks_for(statement: cst.CSTNode, names: Collection[str]) -> bool:
    if isinstance(statement, cst.ImportFrom):
        return any(each in names for each in _members(statement))
    return isinstance(statement, cst.Expr) and isinstance(statement.value, cst.Name) and statement.value.value in names


def _drop_among(source: Source, parts: Sequence[cst.CSTNode], dropped: Collection[cst.CSTNode]) -> Edits:
    """For parts that commas or semicolons set apart."""
    extents = [extent(Site(source, each)) for each in parts]
    kept = [at for at, each in enumerate(parts) if each not in dropped]
    if not kept:
        return (Edit(extents[0][0], extents[-1][1], "pass"),)
    before = (Edit(extents[at][0], extents[at + 1][0], "") for at in range(kept[-1]) if at not in kept)
    return (*before, *([Edit(extents[kept[-1]][1], extents[-1][1], "")] if parts[-1] in dropped else []))


def _drop_lines(
    source: Source, block: cst.Module | cst.IndentedBlock, dropped: Collection[cst.CSTNode], with_comments: bool
) -> Iterable[Edit]:
    lines, code = ["", *source.lines], ["", *source.excerpt.code.split("\n")]
    is_emptied = all(each in dropped for each in block.body)
    for statement in (each for each in block.body if each in dropped):
        first, column = source.span_of((getattr(statement, "decorators", None) or [statement])[0])[:2]
        last, margin = source.span_of(statement).end_line, lines[first][: column - 1]
        header = block.header if isinstance(block, cst.Module) and statement is block.body[0] else ()
        for above in reversed([*header, *getattr(statement, "leading_lines", ())]) if with_comments else ():
            if not above.comment or (first <= 3 and SHEBANG_OR_ENCODING.match(above.comment.value)):
                break
            first -= 1
        # The comments that end its body, and the blank lines that set it apart.
        while with_comments and last + 1 < len(code):
            below = lines[last + 1]
            if below.strip() and not (below.startswith((f"{margin} ", f"{margin}\t")) and below.lstrip()[0] == "#"):
                break
            last += 1
        end = min(source.offset_of(last, 1) + len(lines[last]) + 1, len(source.text))
        needs_pass = is_emptied and statement is block.body[0] and isinstance(block, cst.IndentedBlock)
        yield Edit(source.offset_of(first, 1), end, f"{margin}pass\n" if needs_pass else "")
