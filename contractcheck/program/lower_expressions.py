"""Lowers libcst's expressions."""

import unicodedata
from ast import literal_eval
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import _ParameterKind as ParameterKind
from typing import Literal

import libcst as cst

from contractcheck.program import nodes as n
from contractcheck.program.source import Site, Source
from contractcheck.quiet import quietly

OPERATORS = {
    **{"Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//", "Modulo": "%", "Power": "**"},
    **{"MatrixMultiply": "@", "BitAnd": "&", "BitOr": "|", "BitXor": "^", "LeftShift": "<<", "RightShift": ">>"},
    **{"Plus": "+", "Minus": "-", "BitInvert": "~", "Not": "not", "Equal": "==", "NotEqual": "!="},
    **{"LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">", "GreaterThanEqual": ">="},
    **{"In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not"},
}
_SINGLETONS = {"True": True, "False": False, "None": None}


class InvalidSyntax(Exception):
    """What libcst's grammar lets through and Python's compiler does not."""

    def __init__(self, site: Site, message: str) -> None:
        super().__init__(message)
        self.site = site


@dataclass
class LexicalScope:
    """What lowering learns about the block that it is in."""

    kind: Literal["module", "class", "def", "async def"]
    bound: set[str] = field(default_factory=set)
    global_names: set[str] = field(default_factory=set)
    nonlocal_names: set[str] = field(default_factory=set)
    is_generator: bool = False
    open_loops: int = 0

    @property
    def own_names(self) -> frozenset[str]:
        return frozenset(self.bound - self.global_names - self.nonlocal_names)


class ExpressionLowering:
    """A method named after a libcst class lowers nodes of that class."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.scope = LexicalScope("module")
        self.is_async = False

    def site(self, node: cst.CSTNode) -> Site:
        return Site(self.source, node)

    def expression(self, node: cst.CSTNode) -> n.Expression:
        lower = getattr(self, type(node).__name__, None)
        site = Site(self.source, node)
        return lower(node, site) if lower else n.Unmodelled(site, f"`{type(node).__name__}` syntax", hides_code=True)

    def optional(self, node: cst.CSTNode | None) -> n.Expression | None:
        return self.expression(node) if node else None

    def target(self, node: cst.CSTNode, bound: set[str] | None = None) -> n.Expression:
        lowered = self.expression(node)
        pending = [lowered]
        while pending:
            part = pending.pop()
            if isinstance(part, n.Name):
                (self.scope.bound if bound is None else bound).add(part.name)
            elif isinstance(part, n.Display):
                pending += part.elements
            elif isinstance(part, n.Starred):
                pending.append(part.value)
            elif not isinstance(part, n.Attribute | n.Subscript):
                raise InvalidSyntax(part.site, "cannot assign to this expression")
        return lowered

    def name_target(self, node: cst.CSTNode) -> n.Name:
        lowered = self.target(node)
        if not isinstance(lowered, n.Name):
            raise InvalidSyntax(lowered.site, "expected a name")
        return lowered

    @contextmanager
    def inner_scope(self, scope: LexicalScope) -> Iterator[LexicalScope]:
        outer, self.scope = self.scope, scope
        yield scope
        self.scope = outer

    def function(
        self, site: Site, name: str, parameters: tuple[n.Param, ...], body: n.Block, scope: LexicalScope
    ) -> n.Function:
        own = scope.own_names | {parameter.name for parameter in parameters}
        is_async = scope.kind == "async def"
        global_names = frozenset(scope.global_names)
        return n.Function(site, name, parameters, body, own, global_names, is_async, scope.is_generator)

    def parameters(self, node: cst.Parameters) -> tuple[n.Param, ...]:
        groups: list[tuple[ParameterKind, Sequence[object]]] = [
            (ParameterKind.POSITIONAL_ONLY, node.posonly_params),
            (ParameterKind.POSITIONAL_OR_KEYWORD, node.params),
            (ParameterKind.VAR_POSITIONAL, [node.star_arg]),
            (ParameterKind.KEYWORD_ONLY, node.kwonly_params),
            (ParameterKind.VAR_KEYWORD, [node.star_kwarg]),
        ]
        lowered: dict[str, n.Param] = {}
        for kind, group in groups:
            for each in group:
                if isinstance(each, cst.Param):
                    name, site = _identifier(each.name), self.site(each.name)
                    if name in lowered:
                        raise InvalidSyntax(site, f"two parameters are named `{name}`")
                    lowered[name] = n.Param(
                        site,
                        name,
                        kind,
                        self.optional(each.default),
                        _class_named(each.annotation and each.annotation.annotation),
                    )
        return tuple(lowered.values())

    def Name(self, node: cst.Name, site: Site) -> n.Expression:
        return (
            n.Constant(site, _SINGLETONS[node.value]) if node.value in _SINGLETONS else n.Name(site, _identifier(node))
        )

    def Ellipsis(self, _: cst.Ellipsis, site: Site) -> n.Expression:
        return n.Constant(site, ...)

    def Integer(self, node: cst.Integer | cst.Float | cst.Imaginary, site: Site) -> n.Expression:
        value = int(node.value) if node.value.isdigit() and len(node.value) < 20 else _literal(node.value, site)
        # Python reads a hexadecimal number of any length, but will not print it.
        return n.Constant(site, value) if len(node.value) < 1000 else n.Unmodelled(site, "so long a number")

    Float = Imaginary = Integer

    def SimpleString(self, node: cst.SimpleString, site: Site) -> n.Expression:
        text = node.value
        is_plain = text[0] in "'\"" and text[1] != text[0] and "\\" not in text
        return n.Constant(site, text[1:-1] if is_plain else _literal(text, site))

    def ConcatenatedString(self, node: cst.ConcatenatedString, site: Site) -> n.Expression:
        left, right = self.expression(node.left), self.expression(node.right)
        if isinstance(left, n.Constant) and isinstance(right, n.Constant):
            return n.Constant(site, left.value + right.value)  # type: ignore[operator]
        parts: list[str | n.Interpolation] = []
        for side in (left, right):
            if not isinstance(side, n.FormattedText | n.Constant):
                return side
            parts += side.parts if isinstance(side, n.FormattedText) else [str(side.value)]
        return n.FormattedText(site, tuple(parts))

    def FormattedString(self, node: cst.FormattedString, site: Site) -> n.Expression:
        return self._formatted(node.parts, site, raw="r" in node.prefix)

    def TemplatedString(self, node: cst.TemplatedString, site: Site) -> n.Expression:
        """Not text but an object, made from the values in its fields."""
        parts = (part for part in node.parts if isinstance(part, cst.TemplatedStringExpression))
        return _made_from(site, "a template string", *(self.expression(part.expression) for part in parts))

    def _formatted(self, contents: Sequence[cst.BaseFormattedStringContent], site: Site, raw: bool) -> n.Expression:
        parts: list[str | n.Interpolation] = []
        for part in contents:
            if isinstance(part, cst.FormattedStringText):
                text = part.value.replace("{{", "{").replace("}}", "}")
                parts.append(text if raw or "\\" not in text else _unescaped(text))
            elif isinstance(part, cst.FormattedStringExpression):
                spec = self._formatted(part.format_spec, site, raw) if part.format_spec else None
                conversion = "=" if part.equal else part.conversion
                parts.append(n.Interpolation(self.site(part), self.expression(part.expression), conversion, spec))
        return n.FormattedText(site, tuple(parts))

    def Attribute(self, node: cst.Attribute, site: Site) -> n.Expression:
        return n.Attribute(site, self.expression(node.value), _identifier(node.attr), self.site(node.attr))

    def Subscript(self, node: cst.Subscript, site: Site) -> n.Expression:
        owner = self.expression(node.value)
        keys = tuple([self.expression(element.slice) for element in node.slice])
        is_tuple = len(keys) > 1 or type(node.slice[0].comma) is cst.Comma
        return n.Subscript(site, owner, n.Display(self.site(node), tuple, keys) if is_tuple else keys[0])

    def Index(self, node: cst.Index, _: Site) -> n.Expression:
        return self.expression(node.value)

    def Slice(self, node: cst.Slice, site: Site) -> n.Expression:
        return n.Slice(site, (self.optional(node.lower), self.optional(node.upper), self.optional(node.step)))

    def Call(self, node: cst.Call, site: Site) -> n.Expression:
        return n.CallExpr(site, self.expression(node.func), tuple(map(self._argument, node.args)))

    def _argument(self, node: cst.Arg) -> n.Arg:
        keyword, site = (_identifier(node.keyword), Site(self.source, node.keyword)) if node.keyword else (None, None)
        return n.Arg(Site(self.source, node), self.expression(node.value), keyword, site, len(node.star))

    def UnaryOperation(self, node: cst.UnaryOperation, site: Site) -> n.Expression:
        operator, operand = OPERATORS[type(node.operator).__name__], self.expression(node.expression)
        if operator == "-" and isinstance(operand, n.Constant) and isinstance(operand.value, int | float):
            return n.Constant(site, -operand.value)
        return n.Unary(site, operator, operand)

    def BinaryOperation(self, node: cst.BinaryOperation, site: Site) -> n.Expression:
        return n.Binary(
            site, OPERATORS[type(node.operator).__name__], self.expression(node.left), self.expression(node.right)
        )

    def BooleanOperation(self, node: cst.BooleanOperation, site: Site) -> n.Expression:
        operator: Literal["and", "or"] = "and" if isinstance(node.operator, cst.And) else "or"
        left = self.expression(node.left)
        earlier = left.operands if isinstance(left, n.Logical) and left.operator == operator else (left,)
        return n.Logical(site, operator, (*earlier, self.expression(node.right)))

    def Comparison(self, node: cst.Comparison, site: Site) -> n.Expression:
        left, links = self.expression(node.left), []
        for link in node.comparisons:
            right = self.expression(link.comparator)
            link_site = site if len(node.comparisons) == 1 else self.site(node)
            links.append(n.Compare(link_site, OPERATORS[type(link.operator).__name__], left, right))
            left = right
        return links[0] if len(links) == 1 else n.Logical(site, "and", tuple(links))

    def IfExp(self, node: cst.IfExp, site: Site) -> n.Expression:
        return n.Conditional(site, self.expression(node.test), self.expression(node.body), self.expression(node.orelse))

    def List(self, node: cst.List | cst.Tuple | cst.Set, site: Site) -> n.Expression:
        cls = list if isinstance(node, cst.List) else tuple if isinstance(node, cst.Tuple) else set
        return n.Display(site, cls, tuple(map(self.expression, node.elements)))

    Tuple = Set = List

    def Element(self, node: cst.Element, _: Site) -> n.Expression:
        return self.expression(node.value)

    def StarredElement(self, node: cst.StarredElement, site: Site) -> n.Expression:
        return n.Starred(site, self.expression(node.value))

    def Dict(self, node: cst.Dict, site: Site) -> n.Expression:
        entries = [
            (self.expression(entry.key) if isinstance(entry, cst.DictElement) else None, self.expression(entry.value))
            for entry in node.elements
        ]
        return n.DictDisplay(site, tuple(entries))

    def ListComp(self, node: cst.ListComp, site: Site) -> n.Expression:
        return self._comprehension(site, "list", None, node.elt, node.for_in)

    def SetComp(self, node: cst.SetComp, site: Site) -> n.Expression:
        return self._comprehension(site, "set", None, node.elt, node.for_in)

    def GeneratorExp(self, node: cst.GeneratorExp, site: Site) -> n.Expression:
        return self._comprehension(site, "generator", None, node.elt, node.for_in)

    def DictComp(self, node: cst.DictComp, site: Site) -> n.Expression:
        return self._comprehension(site, "dict", node.key, node.value, node.for_in)

    def StarredDictComp(self, node: cst.StarredDictComp, site: Site) -> n.Expression:
        return _made_from(
            site, "a merge of dicts", self._comprehension(self.site(node), "list", None, node.value, node.for_in)
        )

    def _comprehension(
        self,
        site: Site,
        kind: Literal["list", "set", "dict", "generator"],
        key: cst.BaseExpression | None,
        element: cst.BaseExpression,
        loop: cst.CompFor | None,
    ) -> n.Expression:
        if isinstance(element, cst.StarredElement):
            return _made_from(site, "a flattening", self._comprehension(site, "list", None, element.value, loop))
        bound: set[str] = set()
        clauses = []
        while loop:
            filters = tuple(self.expression(condition.test) for condition in loop.ifs)
            clauses.append(
                n.CompFor(self.site(loop), self.target(loop.target, bound), self.expression(loop.iter), filters)
            )
            loop = loop.inner_for_in
        return n.Comprehension(
            site, kind, self.optional(key), self.expression(element), tuple(clauses), frozenset(bound)
        )

    def Lambda(self, node: cst.Lambda, site: Site) -> n.Expression:
        parameters = self.parameters(node.params)
        with self.inner_scope(LexicalScope("def")) as scope:
            body = n.Return(self.site(node.body), self.expression(node.body))
        return self.function(site, "lambda", parameters, (body,), scope)

    def NamedExpr(self, node: cst.NamedExpr, site: Site) -> n.Expression:
        return n.Walrus(site, self.name_target(node.target), self.expression(node.value))

    def Await(self, node: cst.Await, site: Site) -> n.Expression:
        if self.scope.kind == "def":
            raise InvalidSyntax(site, "`await` stands in a function that is not `async`")
        self.is_async = True
        return n.Await(site, self.expression(node.expression))

    def Yield(self, node: cst.Yield, site: Site) -> n.Expression:
        if self.scope.kind in ("module", "class"):
            raise InvalidSyntax(site, "`yield` stands outside a function")
        self.scope.is_generator = True
        if isinstance(node.value, cst.From):
            return n.Yield(site, self.expression(node.value.item), delegates=True)
        return n.Yield(site, self.optional(node.value), delegates=False)


def _made_from(site: Site, what: str, *values: n.Expression) -> n.Expression:
    """An unknown value whose parts are still checked."""
    return n.CallExpr(site, n.Unmodelled(site, what), tuple(n.Arg(each.site, each, None, None, 0) for each in values))


def _identifier(node: cst.Name) -> str:
    return node.value if node.value.isascii() else unicodedata.normalize("NFKC", node.value)


def _literal(text: str, site: Site) -> object:
    try:
        with quietly():  # An escape such as "\d" only warns.
            return literal_eval(text)
    except SyntaxError as error:
        raise InvalidSyntax(site, error.msg) from error


def _unescaped(text: str) -> str:
    try:
        with quietly():
            return text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeDecodeError:  # A backslash before a replacement field.
        return text


def _class_named(annotation: cst.CSTNode | None) -> str | None:
    match annotation:
        case cst.Name(value=name) | cst.Attribute(attr=cst.Name(value=name)):
            return name
        case cst.SimpleString(raw_value=text):
            return text.removeprefix("Optional[").partition("|")[0].strip(" ]").rpartition(".")[2]
        case (
            cst.BinaryOperation(left=cls, right=cst.Name(value="None"))
            | cst.Subscript(value=cst.Name(value="Optional"), slice=[cst.SubscriptElement(slice=cst.Index(value=cls))])
        ):
            return _class_named(cls)
    return None
