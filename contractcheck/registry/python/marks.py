"""Finds which of a file's functions and classes are tools, and what their framework's marks say about them."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from contractcheck.errors import InputError
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.python.module import Function, ParsedModule, assignments, keywords_of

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


def declarations_in(module: ParsedModule, source: RegistrySource) -> list[Declaration]:
    """What is marked as a tool; in a file with no marks, `__all__`, or else every public function."""
    return _Marks(module, source).declarations() or _public(module)


def _public(module: ParsedModule) -> list[Declaration]:
    by_name: dict[str, list[Function]] = {}
    for function in module.functions:
        by_name.setdefault(function.name, []).append(function)
    names = [name for name in by_name if not name.startswith("_")]
    exported = module.constant(module.values.get("__all__"))
    mentions = [node for node in ast.walk(module.tree) if getattr(node, "id", "") == "__all__"] if exported else []
    if isinstance(exported, list | tuple) and len(mentions) == 1:  # More mentions may add to it.
        # What is imported or assigned may be a function; by its name, a class or a constant is none.
        names = [name for name in map(str, exported) if name in by_name or (name.islower() and name[0] != "_")]
        names = [name for name in names if name not in module.classes]
    plain = [Declaration(name, found[0] if len(found := by_name.get(name, [])) == 1 else None) for name in names]
    return [*plain, *(each for node in module.classes.values() for each in _namespace(module, node, ""))]


def _namespace(module: ParsedModule, node: ast.ClassDef, prefix: str) -> Iterator[Declaration]:
    """A class that holds nothing but static methods and such classes is how stubs write `crm.contacts.find`."""
    members = [each for each in node.body if not isinstance(each, ast.Expr | ast.Pass)]
    classes = [each for each in members if isinstance(each, ast.ClassDef)]
    static = [e for e in members if isinstance(e, Function) and "staticmethod" in map(module.name, e.decorator_list)]
    if not node.bases and len(classes) + len(static) == len(members):
        yield from (Declaration(f"{prefix}{node.name}.{function.name}", function) for function in static)
        yield from (each for inner in classes for each in _namespace(module, inner, f"{prefix}{node.name}."))


class _Marks:
    def __init__(self, module: ParsedModule, source: RegistrySource) -> None:
        self._module, self._source = module, source
        self._nodes = sorted(
            (node for node in ast.walk(module.tree) if isinstance(node, Function | ast.ClassDef | ast.Call)),
            key=lambda node: node.lineno,
        )
        self._functions = {node.name: node for node in [*self._nodes, *module.functions] if isinstance(node, Function)}
        self._uses_mcp = any("mcp" in name.lower() for name in module.imports.values())

    def declarations(self) -> list[Declaration]:
        found: list[Declaration] = []
        decorators = {each for node in self._nodes if isinstance(node, Function) for each in node.decorator_list}
        for node in self._nodes:
            if isinstance(node, Function):
                found += self._decorated(node)
            elif isinstance(node, ast.ClassDef):
                found += self._subclass(node)
            elif node not in decorators:
                found += self._registered(node)
        known = {declaration.function for declaration in found}
        # Plain functions may stand beside marked ones in `Agent(tools=[...])`.
        listed = [each for each in self._listed() if each not in known] if found else []
        return [*found, *(Declaration(each.name, each, Delivery.UNKNOWN, {}) for each in dict.fromkeys(listed))]

    def _decorated(self, function: Function) -> Iterator[Declaration]:
        for decorator in function.decorator_list:
            mark = self._module.name(decorator)
            if mark == "list_tools":
                raise self._error(decorator, "this server lists its tools as it runs")
            if mark in _DECORATORS or (mark.endswith("_tool") and mark != "call_tool"):
                yield self._declared(decorator, function.name, function, getattr(decorator, "args", []))

    def _registered(self, call: ast.Call) -> Iterator[Declaration]:
        """`mcp.add_tool(f)`, `mcp.tool()(f)`, `StructuredTool.from_function(func=f)` and the like."""
        mark = call.func if isinstance(call.func, ast.Call) else call
        registrar, options = self._module.name(mark), keywords_of(mark)
        given = [options[key] for key in ("fn", "func", "function", "coroutine") if key in options] or call.args[:1]
        if registrar not in _REGISTRARS or not given or isinstance(given[0], ast.Constant):
            return
        target = given[0]
        if self._module.name(target) in _REGISTRARS:  # The inner call declares it.
            return
        name = target.id if isinstance(target, ast.Name) else getattr(target, "attr", "")
        root = target.value if isinstance(target, ast.Attribute) else target
        is_imported = getattr(root, "id", "") in self._module.imports
        if "name" not in options and not is_imported and name not in self._functions:
            raise self._error(call, "which function this makes a tool of is only known at run time")
        function = None if is_imported else self._functions.get(name)
        yield self._declared(mark, name, function, [] if mark is call else mark.args)

    def _subclass(self, node: ast.ClassDef) -> Iterator[Declaration]:
        lineage, bases = self._module.lineage(node)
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
                elif not {name, maker} & {*_REGISTRARS, *self._module.classes, *self._functions}:
                    cause = f"the tool `{ast.unparse(element)}` is left out: it is defined elsewhere"
                    replace(self._source, pointer=f"line {element.lineno}").note("left-out", cause)

    def _declared(self, mark: ast.expr, name: str, function: Function | None, args: list[ast.expr]) -> Declaration:
        options = keywords_of(mark)
        declaration = Declaration(name, function, self._delivery(mark), options)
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
        if not isinstance(name := self._module.constant(node), str) or not name:
            raise self._error(place, "this tool's name is only known at run time")
        return name

    def _error(self, node: ast.expr | ast.stmt, cause: str) -> InputError:
        advice = "use `contractcheck registry pull` for an MCP server, or give the live tools to `load_registry`"
        return InputError(f"{self._source.name}:{node.lineno}: {cause}, and the file is never run; {advice}")
