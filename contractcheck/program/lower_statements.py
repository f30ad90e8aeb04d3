"""Lowers libcst's statements and patterns."""

from collections.abc import Iterable, Iterator

import libcst as cst

from contractcheck.program import nodes as n
from contractcheck.program.lower_expressions import OPERATORS, ExpressionLowering, InvalidSyntax, LexicalScope
from contractcheck.program.source import Site, Source

Lowered = Iterator[n.Statement]


class Lowering(ExpressionLowering):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._globals = self.scope.bound
        self._declarations: list[Site] = []

    def program(self, module: cst.Module) -> n.Module:
        body = self._statements(module.body)
        return n.Module(self.source, body, self.is_async, frozenset(self._globals), tuple(self._declarations))

    def _statements(self, nodes: Iterable[cst.CSTNode]) -> n.Block:
        lowered: list[n.Statement] = []
        for node in nodes:
            site = Site(self.source, node)
            lower = getattr(self, type(node).__name__, None)
            lowered += lower(node, site) if lower else [n.Evaluate(site, self.expression(node))]
        return tuple(lowered)

    def _block(self, owner: "cst.BaseSuite | cst.Else | cst.Finally | None") -> n.Block:
        suite = owner.body if isinstance(owner, cst.Else | cst.Finally) else owner
        return self._statements(suite.body) if suite else ()

    def _loop_body(self, suite: cst.BaseSuite) -> n.Block:
        self.scope.open_loops += 1
        body = self._block(suite)
        self.scope.open_loops -= 1
        return body

    def SimpleStatementLine(self, node: cst.SimpleStatementLine, _: Site) -> Iterable[n.Statement]:
        return self._statements(node.body)

    def Pass(self, _: cst.Pass, __: Site) -> Lowered:
        yield from ()

    def Expr(self, node: cst.Expr, site: Site) -> Lowered:
        yield n.Evaluate(site, self.expression(node.value))

    def Assign(self, node: cst.Assign, site: Site) -> Lowered:
        yield n.Assign(site, tuple([self.target(each.target) for each in node.targets]), self.expression(node.value))

    def AnnAssign(self, node: cst.AnnAssign, site: Site) -> Lowered:
        target = self.target(node.target)
        if node.value:
            yield n.Assign(site, (target,), self.expression(node.value))

    def TypeAlias(self, node: cst.TypeAlias, site: Site) -> Lowered:
        yield n.Assign(site, (self.target(node.name),), n.Unmodelled(site, "a type alias"))

    def AugAssign(self, node: cst.AugAssign, site: Site) -> Lowered:
        operator = OPERATORS[type(node.operator).__name__.removesuffix("Assign")]
        yield n.AugmentedAssign(site, operator, self.target(node.target), self.expression(node.value))

    def Del(self, node: cst.Del, site: Site) -> Lowered:
        target = self.target(node.target)
        yield n.Delete(site, target.elements if isinstance(target, n.Display) else (target,))

    def Global(self, node: cst.Global, site: Site) -> Lowered:
        self.scope.global_names.update(item.name.value for item in node.names)
        self._globals |= self.scope.global_names
        self._declarations.append(site)
        yield from ()

    def Nonlocal(self, node: cst.Nonlocal, site: Site) -> Lowered:
        if self.scope.kind == "module":
            raise InvalidSyntax(site, "`nonlocal` stands outside a function")
        self.scope.nonlocal_names.update(item.name.value for item in node.names)
        self._declarations.append(site)
        yield from ()

    def Import(self, node: cst.Import, _: Site) -> Lowered:
        for alias in node.names:
            first: cst.BaseExpression = alias.name
            while isinstance(first, cst.Attribute):
                first = first.value
            target = self.name_target(alias.asname.name if alias.asname else first)
            yield n.Import(self.site(alias.name), alias.evaluated_name, None, target, aliased=bool(alias.asname))

    def ImportFrom(self, node: cst.ImportFrom, site: Site) -> Lowered:
        module = "." * len(node.relative) + (n.dotted_name(self.expression(node.module)) or "" if node.module else "")
        if isinstance(node.names, cst.ImportStar):
            self._globals.add("*")
            yield n.Import(site, module, "*", None, aliased=False)
            return
        for alias in node.names:
            target = self.name_target(alias.asname.name if alias.asname else alias.name)
            yield n.Import(site, module, alias.evaluated_name, target, aliased=bool(alias.asname))

    LazyImport, LazyImportFrom = Import, ImportFrom

    def Return(self, node: cst.Return, site: Site) -> Lowered:
        yield n.Return(site, self.optional(node.value))

    def Raise(self, node: cst.Raise, site: Site) -> Lowered:
        yield n.Raise(site, self.optional(node.exc))

    def Assert(self, node: cst.Assert, site: Site) -> Lowered:
        yield n.If(site, self.expression(node.test), (), (n.Raise(site, self.optional(node.msg)),))

    def Break(self, node: cst.Break | cst.Continue, site: Site) -> Lowered:
        jump = n.Jump(site, "break" if isinstance(node, cst.Break) else "continue")
        if not self.scope.open_loops:
            raise InvalidSyntax(site, f"`{jump.kind}` stands outside a loop")
        yield jump

    Continue = Break

    def If(self, node: cst.If, site: Site) -> Lowered:
        test, then = self.expression(node.test), self._block(node.body)
        otherwise = self._statements([node.orelse]) if isinstance(node.orelse, cst.If) else self._block(node.orelse)
        yield n.If(site, test, then, otherwise)

    def For(self, node: cst.For, site: Site) -> Lowered:
        target, iterable = self.target(node.target), self.expression(node.iter)
        yield n.For(site, target, iterable, self._loop_body(node.body), self._block(node.orelse))

    def While(self, node: cst.While, site: Site) -> Lowered:
        yield n.While(site, self.expression(node.test), self._loop_body(node.body), self._block(node.orelse))

    def Try(self, node: cst.Try | cst.TryStar, site: Site) -> Lowered:
        body, handlers = self._block(node.body), []
        for handler in node.handlers:
            caught = self.optional(handler.type)
            classes = caught.elements if isinstance(caught, n.Display) else (caught,) if caught else ()
            catches = tuple((n.dotted_name(each) or "Exception").rpartition(".")[2] for each in classes)
            target = self.name_target(handler.name.name) if handler.name else None
            block, takes_group = self._block(handler.body), isinstance(node, cst.TryStar)
            handlers.append(n.ExceptHandler(self.site(handler), catches, target, block, takes_group))
        yield n.Try(site, body, tuple(handlers), self._block(node.orelse), self._block(node.finalbody))

    TryStar = Try

    def With(self, node: cst.With, site: Site) -> Lowered:
        items = [
            (self.expression(item.item), self.target(item.asname.name) if item.asname else None) for item in node.items
        ]
        body = self._block(node.body)
        for manager, _ in items:
            if isinstance(manager, n.CallExpr) and n.dotted_name(manager.function) in (
                "suppress",
                "contextlib.suppress",
            ):
                catches = tuple(n.dotted_name(argument.value) or "Exception" for argument in manager.arguments)
                body = (n.Try(self.site(node), body, (n.ExceptHandler(manager.site, catches, None, ()),), (), ()),)
        yield n.With(site, tuple(items), body, bool(node.asynchronous))

    def FunctionDef(self, node: cst.FunctionDef, site: Site) -> Lowered:
        self.is_async |= bool(node.asynchronous)
        target, parameters = self.name_target(node.name), self.parameters(node.params)
        with self.inner_scope(LexicalScope("async def" if node.asynchronous else "def")) as scope:
            body = self._block(node.body)
        function = self.function(target.site, target.name, parameters, body, scope)
        if node.decorators:
            annotations = [each.annotation.annotation for each in node.params.params if each.annotation]
            function.first_annotation = self.expression(annotations[0]) if annotations else None
        yield n.Define(site, target, function, tuple(self.expression(each.decorator) for each in node.decorators))

    def ClassDef(self, node: cst.ClassDef, site: Site) -> Lowered:
        target = self.name_target(node.name)
        bases = tuple(map(self._argument, (*node.bases, *node.keywords)))
        with self.inner_scope(LexicalScope("class")) as scope:
            body = self._block(node.body)
        members = [
            each
            for line in node.body.body
            for each in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
        ]
        annotated = tuple(
            (each.target.value, self.expression(each.annotation.annotation))
            for each in members
            if isinstance(each, cst.AnnAssign) and isinstance(each.target, cst.Name)
        )
        cls = n.Class(target.site, target.name, bases, body, scope.own_names, annotated)
        yield n.Define(site, target, cls, tuple(self.expression(each.decorator) for each in node.decorators))

    def Match(self, node: cst.Match, site: Site) -> Lowered:
        cases = [
            n.MatchCase(self.site(case), self._pattern(case.pattern), self.optional(case.guard), self._block(case.body))
            for case in node.cases
        ]
        yield n.Match(site, self.expression(node.subject), tuple(cases))

    def _pattern(self, node: cst.CSTNode) -> n.Pattern:
        site = self.site(node)
        if isinstance(node, cst.MatchValue | cst.MatchSingleton):
            return n.ValuePattern(site, self.expression(node.value))
        if isinstance(node, cst.MatchAs):
            return n.Capture(site, self._captured(node.name), self._pattern(node.pattern) if node.pattern else None)
        if isinstance(node, cst.MatchStar):
            return n.Capture(site, self._captured(node.name), None, starred=True)
        if isinstance(node, cst.MatchSequenceElement):
            return self._pattern(node.value)
        if isinstance(node, cst.MatchOr):
            return n.OrPattern(site, tuple(self._pattern(option.pattern) for option in node.patterns))
        if isinstance(node, cst.MatchList | cst.MatchTuple):
            return n.SequencePattern(site, tuple(map(self._pattern, node.patterns)))
        if isinstance(node, cst.MatchMapping):
            entries = tuple((self.expression(each.key), self._pattern(each.pattern)) for each in node.elements)
            return n.MappingPattern(site, entries, self._captured(node.rest))
        assert isinstance(node, cst.MatchClass)
        parts = [*(each.value for each in node.patterns), *(each.pattern for each in node.kwds)]
        keywords = tuple(each.key.value for each in node.kwds)
        return n.ClassPattern(site, self.expression(node.cls), tuple(map(self._pattern, parts)), keywords)

    def _captured(self, name: cst.Name | None) -> n.Name | None:
        return self.name_target(name) if name else None
