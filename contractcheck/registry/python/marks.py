"""Finds which of a file's functions and classes are tools, and what their framework's marks say about them."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.python.listings import Listing, listing_at, listing_in
from contractcheck.registry.python.literals import Literals
from contractcheck.registry.python.module import Function, ParsedModule, assignments, keywords_of
from contractcheck.registry.python.notes import Notes

_DECORATORS = frozenset({"tool", "tool_plain", "function_tool", "beta_tool", "beta_async_tool"})
_REGISTRARS = _DECORATORS | {"add_tool", "from_function", "Tool", "StructuredTool"}
_TOOL_CLASSES = frozenset({"Tool", "BaseTool"})


class Delivery(Enum):
    """How a function's result reaches the program."""

    OBJECTS = auto()
    JSON = auto()
    # As JSON, with anything but an object wrapped in `{"result": ...}`.
    MCP = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Declaration:
    name: str
    # None where the file shows no single signature.
    function: Function | None
    delivery: Delivery = Delivery.OBJECTS
    # The keywords of its decorator, or the attributes of its class; None for a function that no framework wraps.
    options: Mapping[str, ast.expr] | None = None
    # The same for a live tool, whose values are at hand.
    values: Mapping[str, Any] = field(default_factory=dict)
    # What a program may write before its name.
    namespace: str = ""
    # Its client comes both with and without `async`.
    may_be_async: bool = False


class Marks:
    def __init__(self, module: ParsedModule, notes: Notes, literals: Literals) -> None:
        self._module, self._notes, self._literals = module, notes, literals
        # For the marks whose tool is only known at run time.
        self.failures: list[InputError] = []
        self._nodes = _nodes_in(module.tree.body)
        self._handlers = self._list_handlers()
        # A server may keep its tools in other files.
        if self._handlers or any(map(self._gathers_tools, self._nodes)):
            self._nodes += _nodes_in(module.borrowed)
        self._functions = {node.name: node for node in [*self._nodes, *module.functions] if isinstance(node, Function)}
        self._uses_mcp = any("mcp" in name.lower() for name in module.imports.values())

    def declarations(self) -> list[Declaration]:
        """The tools that a function's signature describes."""
        found: list[Declaration] = []
        decorators = {each for node in self._nodes if isinstance(node, Function) for each in node.decorator_list}
        for node in (node for node in self._nodes if node not in decorators):
            try:
                if isinstance(node, Function):
                    found += self._decorated(node)
                elif isinstance(node, ast.ClassDef):
                    found += self._subclass(node)
                elif isinstance(node, ast.Call):
                    found += self._registered(node)
            except InputError as error:
                self.failures.append(error)
        known = {declaration.function for declaration in found}
        # Plain functions may stand beside marked ones in `Agent(tools=[...])`.
        listed = dict.fromkeys(self._listed()) if found or self.listings() else {}
        for each in (each for each in listed if each not in known and not self._is_listing(*each.decorator_list)):
            found += list(self._decorated(each)) or [Declaration(self._written(each.name), each, Delivery.UNKNOWN, {})]
        return found

    def listings(self) -> list[Listing]:
        """The tools that a schema describes."""
        found = list(filter(None, (listing_at(self._module, node) for node in self._nodes)))
        for node in (each for handler in self._handlers for each in self._foreign_in(handler)):
            self._notes.left_out(node, f"the tools of `{ast.unparse(node)}` are left out: they are defined elsewhere")
        return [*found, *self.displays()] if self._handlers else found

    def displays(self) -> list[Listing]:
        return list(filter(None, (listing_in(node) for node in self._nodes if isinstance(node, ast.Dict))))

    def refuse_if_marked(self) -> None:
        """Where no marked tool could be read. The other functions are helpers then, and no tools."""
        if self.failures:
            raise self.failures[0]
        if self._handlers:
            raise self._notes.error(self._handlers[0], "this server lists its tools as it runs")
        for listing in self.listings()[:1]:
            raise self._notes.error(listing.node, "this tool's name is only known at run time")

    def _list_handlers(self) -> list[Function]:
        named = {self._module.name(keywords_of(node).get("on_list_tools")) for node in self._nodes}
        return [
            node
            for node in self._nodes
            if isinstance(node, Function)
            and (node.name in named or "list_tools" in map(self._module.name, node.decorator_list))
        ]

    def _gathers_tools(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and self._module.name(node) == "create_sdk_mcp_server"

    def _foreign_in(self, handler: Function) -> Iterator[ast.expr]:
        """The parts of a handler's result that come from code which is not read."""
        parts = [node.value for node in ast.walk(handler) if isinstance(node, ast.Return) and node.value]
        for part in parts:
            match part:
                case ast.List(elts=inner) | ast.Tuple(elts=inner):
                    parts += inner
                case ast.BinOp(left=left, right=right):
                    parts += (left, right)
                case ast.Starred(value=value) | ast.Await(value=value):
                    parts.append(value)
                case ast.Call() if "tools" in keywords_of(part):
                    parts.append(keywords_of(part)["tools"])
                case _ if not self._is_listing(part):
                    root: ast.expr = part
                    while isinstance(root, ast.Call | ast.Attribute):
                        root = root.func if isinstance(root, ast.Call) else root.value
                    yield from [part] if getattr(root, "id", "") in self._module.imports else ()

    def _is_listing(self, *nodes: ast.expr) -> bool:
        return any(listing_at(self._module, node) for node in nodes)

    def _written(self, name: str) -> str:
        return self._module.written.get(name, name)

    def _decorated(self, function: Function) -> Iterator[Declaration]:
        for decorator in function.decorator_list:
            mark = self._module.name(decorator)
            is_mark = mark in _DECORATORS or (mark.endswith("_tool") and mark != "call_tool")
            if is_mark and not self._is_listing(decorator):
                yield self._declared(decorator, function.name, function, getattr(decorator, "args", []))

    def _registered(self, call: ast.Call) -> Iterator[Declaration]:
        """`mcp.add_tool(f)`, `mcp.tool()(f)`, `StructuredTool.from_function(func=f)` and the like."""
        mark = call.func if isinstance(call.func, ast.Call) else call
        registrar, options = self._module.name(mark), keywords_of(mark)
        given = [options[key] for key in ("fn", "func", "function", "coroutine") if key in options] or call.args[:1]
        if registrar not in _REGISTRARS or not given or isinstance(given[0], ast.Constant) or self._is_listing(mark):
            return
        target = given[0]
        if self._module.name(target) in _REGISTRARS:  # The inner call declares it.
            return
        name = target.id if isinstance(target, ast.Name) else getattr(target, "attr", "")
        root = target.value if isinstance(target, ast.Attribute) else target
        is_imported = getattr(root, "id", "") in self._module.imports
        if "name" not in options and not is_imported and name not in self._functions:
            raise self._notes.error(call, "which function this makes a tool of is only known at run time")
        function = None if is_imported else self._functions.get(name)
        yield self._declared(mark, name, function, [] if mark is call else mark.args)

    def _subclass(self, node: ast.ClassDef) -> Iterator[Declaration]:
        lineage, bases = self._module.lineage(node)
        bases |= {self._written(each.name) for each in lineage[:-1] if each in self._module.borrowed}
        body = [statement for each in lineage for statement in each.body]
        methods = {each.name: each for each in body if isinstance(each, Function)}
        function = methods.get("forward") or methods.get("_run") or methods.get("_arun")
        options = dict(assignments(body))
        is_foundation = "name" not in options and node.name in self._module.subclassed
        if is_foundation or not (bases & _TOOL_CLASSES or (function and {"name", "description"} <= options.keys())):
            return
        yield Declaration(self._name(options.get("name"), node), function, options=options)

    def _listed(self) -> Iterator[Function]:
        for node in self._nodes:
            tools = keywords_of(node).get("tools")
            tools = self._module.values.get(tools.id) if isinstance(tools, ast.Name) else tools
            for element in getattr(tools, "elts", ()):
                name = self._module.name(element)
                maker = self._module.name(self._module.values.get(name))
                if isinstance(element, ast.Name) and element.id in self._functions:
                    yield self._functions[element.id]
                elif not {name, maker} & {*_REGISTRARS, "SdkMcpTool", *self._module.classes, *self._functions}:
                    cause = f"the tool `{ast.unparse(element)}` is left out: it is defined elsewhere"
                    self._notes.left_out(element, cause)

    def _declared(self, mark: ast.expr, name: str, function: Function | None, args: list[ast.expr]) -> Declaration:
        options = keywords_of(mark)
        declaration = Declaration(self._written(name), function, self._delivery(mark), options)
        for node in (options.get("name"), options.get("name_override"), options.get("name_or_callable"), *args[:1]):
            if node and not (isinstance(node, ast.Constant) and node.value is None):
                return replace(declaration, name=self._name(node, mark))
        return declaration

    def _delivery(self, mark: ast.expr) -> Delivery:
        callee = mark.func if isinstance(mark, ast.Call) else mark
        if not isinstance(callee, ast.Attribute):
            origin = self._module.imports.get(getattr(callee, "id", ""), "")
            return Delivery.MCP if "mcp" in origin else Delivery.JSON if "pydantic_ai" in origin else Delivery.OBJECTS
        owner = getattr(callee.value, "id", "")
        maker = self._module.name(self._module.values.get(owner))
        if callee.attr == "tool_plain" or maker in ("Agent", "FunctionToolset"):
            return Delivery.JSON
        if self._module.imports.get(owner, "").startswith(("smolagents", "langchain")):
            return Delivery.OBJECTS
        is_mcp = self._uses_mcp or "mcp" in f"{ast.unparse(callee.value)} {maker}".lower()
        return Delivery.MCP if is_mcp else Delivery.UNKNOWN

    def _name(self, node: ast.expr | None, place: ast.expr | ast.stmt) -> str:
        if not isinstance(name := node and self._literals.value(node), str) or not name:
            raise self._notes.error(place, "this tool's name is only known at run time")
        return name


def _nodes_in(statements: Sequence[ast.stmt]) -> list[ast.expr | ast.stmt]:
    """Those that may declare a tool, in the order of the source."""
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Call, ast.Dict)
    groups = ([node for node in ast.walk(each) if isinstance(node, kinds)] for each in statements)
    return [node for group in groups for node in sorted(group, key=lambda node: node.lineno)]
