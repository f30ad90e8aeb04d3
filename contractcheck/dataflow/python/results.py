"""A tool's result as the host hands it over. Where the host does not say, as any host that the program suits would."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache

from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.outputs import EitherWay, output_value
from contractcheck.dataflow.domain.provenance import Invocation, Output, Provenance, Step
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Route
from contractcheck.dataflow.python.tool_names import USUAL_DISPATCHER
from contractcheck.program import nodes as n
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import BOOL, NONE, STR, Array, Known, Record, Scalar, Shape, Shapes, Slot, Unknown

# Version 1 of the MCP SDK has the wire's names, and version 2 has Python's. `data` is FastMCP's.
_STRUCTURED, _FAILED = ("structured_content", "structuredContent"), ("is_error", "isError")
_OF_CALL_RESULT = frozenset(f".{name}" for name in ("content", "data", *_STRUCTURED, *_FAILED))
_CALL_RESULT = "CallToolResult"
_CLIENTS = ("Client", "ClientSession")
_OF_MODELS = frozenset("dict json model_dump model_dump_json model_copy meta annotations result_type".split())
_OF_OTHER_BLOCKS = frozenset("data mime_type mimeType resource uri name".split())


def result_of(m: Machine, call: Invocation, route: Route, through: Tool | None) -> Value:
    tool, root = call.tool, call.output()
    if through and through.output and not through.has_vague_output:
        return _produced(output_value((Unknown(f"`{through.python_name}` may wrap what it calls"),), root), call)
    if m.host.results == "mcp" and (route.kind != "name" or not m.host.dispatcher):
        return _produced(_call_result(m, tool, root), call)
    is_method = route.dispatcher == USUAL_DISPATCHER and f".{USUAL_DISPATCHER}(" in call.site.text
    if not m.host.results and route.assumption and is_method and _uses_sdk(m.program):
        return _produced(_call_result(m, tool, root), call)
    shapes = _shapes(m, tool, by_dict=route.kind == "dict")
    if m.host.fields:
        shapes = _recast_all(shapes, m.host.fields)
    plain = _produced(output_value(shapes, root), call)
    if m.host.results == "pair":
        error = Value((STR, NONE), replace(plain.provenance, copied=False))
        items = Items.of([plain, error])
        pair = Box(
            tuple, declared=Array((Known(shapes), Known(error.shapes)), None, 2, tuple), materialise=lambda _: items
        )
        return Value((pair,), plain.provenance)
    if not m.host.results and route.dispatcher == USUAL_DISPATCHER and _may_read_call_results(m):
        return plain.join(_call_result(m, tool, root))
    return plain


def as_data(value: Value) -> Value:
    """If the host may hand over a `CallToolResult` or plain data, indexing or a loop shows that it is data."""
    if len(value.shapes) == 1:
        return value
    kept = [s for s in value.shapes if getattr(getattr(s, "declared", None), "class_name", None) != _CALL_RESULT]
    return value.narrowed(kept) if 0 < len(kept) < len(value.shapes) and kept != [NONE] else value


def _produced(value: Value, call: Invocation) -> Value:
    return value.with_provenance(value.provenance.through(Step(call.site, "produced here")))


def _declared(tool: Tool) -> Shapes:
    return tool.output.shapes if tool.output else (Unknown(f"`{tool.python_name}` declares no output schema"),)


def _unwrapped(declared: Shapes) -> Shapes:
    match declared:
        case (Record(fields={"result": inner, **others}, rest=None, class_name=None),) if not others:
            return inner.shapes
    return declared


def _is_marked_as_wrapped(tool: Tool) -> bool:
    return tool.output is not None and bool(tool.output.values_of("x-fastmcp-wrap-result"))


def _as_text(shapes: Shapes, schema: Slot | None) -> Shapes:
    return shapes if all(shape.python_type is str for shape in shapes) else (Scalar(str, parsed=schema),)


def _shapes(m: Machine, tool: Tool, by_dict: bool) -> Shapes:
    declared = _declared(tool)
    if tool.is_async is not None:  # A Python signature says what the program gets.
        return declared
    if m.host.results:
        if m.host.results == "text":
            return _as_text(declared, tool.output)
        return _unwrapped(declared) if m.host.results == "unwrapped" else declared
    options = [
        declared,
        _unwrapped(declared) if _is_marked_as_wrapped(tool) or m.program.is_async else (),
        _as_text(declared, tool.output) if by_dict and tool.output else (),
    ]
    return tuple(dict.fromkeys(shape for option in options for shape in option)) if any(options[1:]) else declared


@lru_cache(maxsize=1)
def _uses_sdk(program: n.Module) -> bool:
    """Whether it imports an MCP client, and has no `call_tool` of its own."""
    parts = list(n.walk(program.body))
    return any(
        isinstance(part, n.Import) and part.module.partition(".")[0] in ("mcp", "fastmcp") and part.member in _CLIENTS
        for part in parts
    ) and not any(isinstance(part, n.Function) and part.name == USUAL_DISPATCHER for part in parts)


def _may_read_call_results(m: Machine) -> bool:
    return not _OF_CALL_RESULT.isdisjoint(_words(m)) or (m.world.is_session and not m.host.name)


def _words(m: Machine) -> frozenset[object]:
    """The attributes and the constants of the program, which show what it takes a result for."""
    if m.notes.words is None:
        parts = [part for part in n.walk(m.program.body) if isinstance(part, n.Attribute | n.Constant)]
        m.notes.words = frozenset(f".{p.name}" if isinstance(p, n.Attribute) else p.value for p in parts)
    return m.notes.words


def _call_result(m: Machine, tool: Tool, root: Output) -> Value:
    """MCP's `CallToolResult`. Whichever way the data is taken out of it, it has its place in the tool's result."""
    declared, about = _declared(tool), Provenance(frozenset({root}), copied=False)
    inner = _unwrapped(declared)
    # A server writes a wrapped value bare, and a list as a block for each element. Others repeat the whole.
    elements = tuple(each for shape in inner if isinstance(shape, Array) and shape.rest for each in shape.rest.shapes)
    written = declared if inner is declared else (*declared, *inner, *elements)
    is_prose = tool.output is None or all(shape.python_type is str for shape in inner)
    text = Value((STR if is_prose else Scalar(str, parsed=Known(written)),), Provenance(frozenset({root})))
    block = _object("TextContent", root, {"type": Value((STR,), about), "text": text}, _OF_MODELS | _OF_OTHER_BLOCKS)
    blocks = Box(
        list,
        declared=Array(rest=Known((block.declared or STR,))),
        materialise=lambda _: Items(None, Value((block,), about)),
    )
    is_object = all(shape.python_type in (dict, None) for shape in declared)
    structured = output_value(declared if is_object or "result" not in _words(m) else (_wrapper(declared),), root)
    is_bare = inner is not declared and _is_marked_as_wrapped(tool)
    data = output_value(_recast_all(inner if is_bare else declared, "both"), root.below("result") if is_bare else root)
    fields: dict[Hashable, Value] = {"content": Value((blocks,), about), "data": data}
    fields |= dict.fromkeys(_STRUCTURED, structured) | dict.fromkeys(_FAILED, Value((BOOL,), about))
    return Value((_object(_CALL_RESULT, root, fields, _OF_MODELS),), Provenance(frozenset({root})))


def _wrapper(shapes: Shapes) -> Record:
    """What is no object, a server may put into one."""
    return Record({"result": Known(shapes)}, frozenset({"result"}))


def _object(name: str, root: Output, fields: dict[Hashable, Value], methods: frozenset[str]) -> Box:
    shown = {key: Known(tuple(getattr(s, "declared", s) for s in held.shapes)) for key, held in fields.items()}
    record = Record(shown, frozenset(fields), class_name=name, methods=methods)
    return Box(object, declared=record, materialise=lambda _: Entries(fields, declared=(root, record)))


@dataclass(frozen=True)
class _RecastSlot:
    slot: Slot
    fields: str

    @property
    def shapes(self) -> Shapes:
        return _recast_all(self.slot.shapes, self.fields)


def _recast_all(shapes: Shapes, fields: str) -> Shapes:
    return tuple(_recast(shape, fields) for shape in shapes)


@lru_cache(maxsize=4096)  # A recursive schema is known by the identity of its shapes.
def _recast(shape: Shape, fields: str) -> Shape:
    """With its records, at any depth, read as the host's `fields` says."""
    if not isinstance(shape, Array | Record):
        return shape
    rest = shape.rest and _RecastSlot(shape.rest, fields)
    if isinstance(shape, Array):
        return replace(shape, prefix=tuple(_RecastSlot(each, fields) for each in shape.prefix), rest=rest)
    slots = {key: _RecastSlot(slot, fields) for key, slot in shape.fields.items()}
    name = (shape.class_name or "Record") if fields == "attributes" and slots else None
    cls = EitherWay if fields == "both" else Record
    return cls(slots, shape.required, rest, shape.keys, name, shape.methods or _OF_MODELS)
