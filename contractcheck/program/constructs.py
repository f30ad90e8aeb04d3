"""The parts of Python that an interpreter of a subset may lack, and where a program uses them."""

import builtins
from collections.abc import Iterator

import libcst as cst

from contractcheck.program import nodes as n
from contractcheck.program.source import Site

Use = tuple[str, Site]

_ORDINARY_DUNDER_CALLS = frozenset({"__init__", "__str__", "__repr__"})
_CLASS_MEMBERS = (cst.FunctionDef, cst.Assign, cst.AnnAssign)


def constructs_in(program: n.Module) -> list[Use]:
    """Each use with the name that the host schema gives it."""
    nodes = list(n.walk(program.body))
    targets = set(_targets(nodes))
    callees = {each.function for each in nodes if isinstance(each, n.CallExpr)}
    uses = [("global" if isinstance(each.node, cst.Global) else "nonlocal", each) for each in program.declarations]
    at_top = n.walk(program.body, stop=n.Function)
    uses += [("top-level-return", each.site) for each in at_top if isinstance(each, n.Return)]
    for node in nodes:
        if node in targets:
            uses += _as_target(node)
        elif isinstance(node, n.Attribute):
            is_ordinary = node in callees and node.name in _ORDINARY_DUNDER_CALLS
            if node.name.startswith("__") and node.name.endswith("__") and not is_ordinary:
                uses.append(("dunder-attribute", node.name_site))
        elif isinstance(node, n.Statement):
            uses += _in_statement(node, program)
        else:
            uses += _in_expression(node)
    return uses


def free_names(program: n.Module) -> Iterator[n.Name]:
    """The reads of names that the program binds nowhere, but for those in annotations and decorators."""
    nodes = list(n.walk(program.body))
    bound, unread = set(program.own_names), list[object]()
    for node in nodes:
        if isinstance(node, n.Function | n.Class | n.Comprehension):
            bound |= node.own_names
        match node:
            case n.Define():
                unread.append(node.decorators)
            case n.Function():
                unread.append(node.first_annotation)
            case n.Class():
                unread.append(node.annotated)
    skipped = set(n.walk(unread))
    if "*" not in bound:
        yield from (
            each for each in nodes if isinstance(each, n.Name) and each.name not in bound and each not in skipped
        )


def _targets(nodes: list[n.Node]) -> Iterator[n.Node]:
    pending: list[n.Expression] = []
    for node in nodes:
        if isinstance(node, n.Assign | n.Delete):
            pending += node.targets
        elif isinstance(node, n.For | n.CompFor):
            pending.append(node.target)
    while pending:
        yield (target := pending.pop())
        if isinstance(target, n.Display):
            pending += target.elements


def _as_target(target: n.Node) -> Iterator[Use]:
    if isinstance(target, n.Starred):
        yield "star-target", target.site
    elif isinstance(target, n.Display) and target.cls is list:
        yield "list-target", target.site


def _in_expression(node: n.Node) -> Iterator[Use]:
    match node:
        case n.Walrus():
            yield "walrus", node.site
        case n.Yield():
            yield "yield", node.site
        case n.Await():
            yield "async", node.site
        case n.Binary(operator="@"):
            yield "matrix-product", node.site
        case n.Display():
            yield from (("sequence-spread", each.site) for each in node.elements if isinstance(each, n.Starred))
        case n.DictDisplay():
            yield from (("dict-spread", value.site) for key, value in node.entries if key is None)
        case n.Comprehension(kind="generator") if len(node.clauses) > 1:
            yield "nested-generator", node.site
        case n.CompFor() if getattr(node.site.node, "asynchronous", None):
            yield "async-for", node.iterable.site
        case n.Unmodelled() if isinstance(node.site.node, cst.TemplatedString):
            yield "template-string", node.site
        case n.CallExpr(function=n.Logical() | n.Conditional()):
            yield "chosen-callee", node.function.site
        case n.Function():
            yield from _in_signature(node)


def _in_signature(function: n.Function) -> Iterator[Use]:
    if function.is_async:
        yield "async", function.site
    is_lambda = isinstance(function.site.node, cst.Lambda)
    for position, each in enumerate(function.parameters):
        match each.kind.name:
            case "POSITIONAL_OR_KEYWORD":
                is_ordinary = not (is_lambda and each.default)
            case "KEYWORD_ONLY":
                is_ordinary = not (is_lambda or each.default)
            case "VAR_POSITIONAL":
                is_ordinary = not (is_lambda or position)
            case kind:
                is_ordinary = not is_lambda and kind == "VAR_KEYWORD"
        if not is_ordinary:
            yield "special-parameter", each.site


def _in_statement(node: n.Statement, program: n.Module) -> Iterator[Use]:
    written = node.site.node
    match node:
        case n.Match():
            yield "match", node.subject.site
        case n.Delete():
            yield "del", node.site
            yield from (("del-attribute", each.site) for each in node.targets if isinstance(each, n.Attribute))
        case n.Assign() if isinstance(written, cst.TypeAlias):
            yield "type-alias", node.site
        case n.AugmentedAssign(operator="@"):
            yield "matrix-product", node.site
        case n.With(is_async=True):
            yield "async-with", node.items[0][0].site
        case n.For() | n.While():
            if getattr(written, "asynchronous", None) and isinstance(node, n.For):
                yield "async-for", node.iterable.site
            if node.otherwise:
                yield "loop-else", node.otherwise[0].site
        case n.Try():
            yield from (("except-star", each.site) for each in node.handlers if each.takes_group)
            if any(not each.catches or {"Exception", "BaseException"} & set(each.catches) for each in node.handlers):
                yield from (("jump-in-try", each.site) for each in _jumps_out_of(node.body))
        case n.Define():
            yield from (("decorator", each.site) for each in node.decorators)
            if isinstance(node.value, n.Class):
                yield from _in_class(node.value, program)


def _jumps_out_of(block: n.Block) -> Iterator[n.Node]:
    yield from (each for each in n.walk(block, stop=n.Function) if isinstance(each, n.Return))
    yield from (each for each in n.walk(block, stop=(n.Function, n.For, n.While)) if isinstance(each, n.Jump))


def _in_class(cls: n.Class, program: n.Module) -> Iterator[Use]:
    for base in cls.bases:
        name = n.dotted_name(base.value) or ""
        if base.keyword == "metaclass":
            yield "metaclass", base.site
        elif name != "object" and name not in program.own_names and isinstance(getattr(builtins, name, None), type):
            yield "builtin-subclass", base.value.site
    for member in cls.body:
        if isinstance(member, n.Define) and isinstance(member.value, n.Function):
            yield from (("method-decorator", each.site) for each in member.decorators)
        is_text = isinstance(member, n.Evaluate) and isinstance(member.value, n.Constant)
        if not is_text and not isinstance(member.site.node, _CLASS_MEMBERS):
            yield "class-body-statement", member.site
