"""The lowered program: Python's syntax without its trivia, each node with its site."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from inspect import _ParameterKind as ParameterKind
from typing import Literal, TypeVar, dataclass_transform

from contractcheck.program.source import Site, Source

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def node(cls: type[T]) -> type[T]:
    return dataclass(slots=True, eq=False)(cls)


@node
class Node:
    site: Site


class Expression(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


class Pattern(Node):
    __slots__ = ()


Block = tuple[Statement, ...]


@node
class Constant(Expression):
    value: object


@node
class Name(Expression):
    name: str


@node
class Attribute(Expression):
    owner: Expression
    name: str
    name_site: Site


@node
class Subscript(Expression):
    owner: Expression
    key: Expression


@node
class Slice(Expression):
    bounds: tuple[Expression | None, Expression | None, Expression | None]


@node
class Starred(Expression):
    value: Expression


@node
class Arg(Node):
    value: Expression
    keyword: str | None
    keyword_site: Site | None
    stars: int


@node
class CallExpr(Expression):
    function: Expression
    arguments: tuple[Arg, ...]


@node
class Unary(Expression):
    operator: str
    operand: Expression


@node
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression


@node
class Logical(Expression):
    operator: Literal["and", "or"]
    operands: tuple[Expression, ...]


@node
class Compare(Expression):
    operator: str
    left: Expression
    right: Expression


@node
class Conditional(Expression):
    test: Expression
    then: Expression
    otherwise: Expression


@node
class Display(Expression):
    """A list, tuple or set, written out."""

    cls: type
    elements: tuple[Expression, ...]


@node
class DictDisplay(Expression):
    # A key of None spreads its value.
    entries: tuple[tuple[Expression | None, Expression], ...]


@node
class CompFor(Node):
    target: Expression
    iterable: Expression
    filters: tuple[Expression, ...]


@node
class Comprehension(Expression):
    kind: Literal["list", "set", "dict", "generator"]
    key: Expression | None
    element: Expression
    clauses: tuple[CompFor, ...]
    own_names: frozenset[str]


@node
class Interpolation(Expression):
    value: Expression
    conversion: str | None
    spec: Expression | None


@node
class FormattedText(Expression):
    parts: tuple[str | Interpolation, ...]


@node
class Walrus(Expression):
    target: Name
    value: Expression


@node
class Await(Expression):
    value: Expression


@node
class Yield(Expression):
    value: Expression | None
    delegates: bool


@node
class Unmodelled(Expression):
    what: str
    # Whether expressions inside it are left out.
    hides_code: bool = False


@node
class Param(Node):
    name: str
    kind: ParameterKind
    default: Expression | None
    # The class that its annotation names, without the module.
    annotated: str | None = None

    @property
    def required(self) -> bool:
        return self.default is None and self.kind not in (ParameterKind.VAR_POSITIONAL, ParameterKind.VAR_KEYWORD)


@node
class Function(Expression):
    """A `def` or a lambda."""

    name: str
    parameters: tuple[Param, ...]
    body: Block
    own_names: frozenset[str]
    global_names: frozenset[str]
    is_async: bool
    is_generator: bool
    # Of a decorated function, since `singledispatch` reads it.
    first_annotation: Expression | None = None


@node
class Class(Expression):
    name: str
    bases: tuple[Arg, ...]
    body: Block
    own_names: frozenset[str]
    # The annotated names, in order, each with its annotation.
    annotated: tuple[tuple[str, Expression], ...]


@node
class Evaluate(Statement):
    value: Expression


@node
class Assign(Statement):
    targets: tuple[Expression, ...]
    value: Expression


@node
class Define(Statement):
    target: Name
    value: Function | Class
    decorators: tuple[Expression, ...]


@node
class AugmentedAssign(Statement):
    operator: str
    target: Expression
    value: Expression


@node
class Delete(Statement):
    targets: tuple[Expression, ...]


@node
class Import(Statement):
    """One name of an import statement. `member` is None for `import m`; `target` is None for `from m import *`."""

    module: str
    member: str | None
    target: Name | None
    aliased: bool


@node
class Return(Statement):
    value: Expression | None


@node
class Raise(Statement):
    value: Expression | None


@node
class Jump(Statement):
    kind: Literal["break", "continue"]


@node
class If(Statement):
    test: Expression
    then: Block
    otherwise: Block


@node
class For(Statement):
    target: Expression
    iterable: Expression
    body: Block
    otherwise: Block


@node
class While(Statement):
    test: Expression
    body: Block
    otherwise: Block


@node
class ExceptHandler(Node):
    # The class names caught; none for a bare `except`.
    catches: tuple[str, ...]
    target: Name | None
    body: Block
    # For `except*`.
    takes_group: bool = False


@node
class Try(Statement):
    body: Block
    handlers: tuple[ExceptHandler, ...]
    otherwise: Block
    cleanup: Block


@node
class With(Statement):
    items: tuple[tuple[Expression, Expression | None], ...]
    body: Block
    is_async: bool


@node
class Capture(Pattern):
    """`name`, `_` or `pattern as name`; in a sequence, `*name`."""

    target: Name | None
    pattern: Pattern | None
    starred: bool = False


@node
class ValuePattern(Pattern):
    value: Expression


@node
class OrPattern(Pattern):
    options: tuple[Pattern, ...]


@node
class SequencePattern(Pattern):
    elements: tuple[Pattern, ...]


@node
class MappingPattern(Pattern):
    entries: tuple[tuple[Expression, Pattern], ...]
    rest: Name | None


@node
class ClassPattern(Pattern):
    cls: Expression
    parts: tuple[Pattern, ...]
    # The attribute that each of the last parts is for.
    keywords: tuple[str, ...]


@node
class MatchCase(Node):
    pattern: Pattern
    guard: Expression | None
    body: Block


@node
class Match(Statement):
    subject: Expression
    cases: tuple[MatchCase, ...]


@node
class Module:
    source: Source
    body: Block
    # Whether anything is awaited or defined `async`.
    is_async: bool
    # The names bound at the top level or declared `global`; `*` if an import may bind any.
    own_names: frozenset[str] = frozenset()
    # The statements that do nothing and so have no node: `global` and `nonlocal`.
    declarations: tuple[Site, ...] = ()


def walk(roots: Iterable[object], stop: type[Node] | tuple[type[Node], ...] = ()) -> Iterator[Node]:
    """Every node in and below `roots`, in source order. Nodes of a class in `stop` are not entered."""
    pending = list(roots)[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple):
            pending += item[::-1]
        elif isinstance(item, Node):
            yield item
            if not isinstance(item, stop):
                parts: tuple[str, ...] = item.__match_args__
                pending += [getattr(item, part) for part in parts[:0:-1]]


def names_in(*roots: object) -> set[str]:
    return {found.name for found in walk(roots) if isinstance(found, Name)}


def dotted_name(expression: Expression) -> str | None:
    """`a.b.c`, if that is all the expression is."""
    if isinstance(expression, Attribute):
        owner = dotted_name(expression.owner)
        return owner and f"{owner}.{expression.name}"
    return expression.name if isinstance(expression, Name) else None


def root_name(expression: Expression) -> str | None:
    """The variable that a chain such as `r["a"].get("b")` starts from."""
    while isinstance(expression, Attribute | Subscript | CallExpr | Await):
        if isinstance(expression, CallExpr):
            expression = expression.function
        else:
            expression = expression.value if isinstance(expression, Await) else expression.owner
    return expression.name if isinstance(expression, Name) else None
