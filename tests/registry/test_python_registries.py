import asyncio
import functools
import sys
import types

import pytest

from contractcheck import Checker, InputError, load_registry
from tests.support import rules_of

SHOP = """
from __future__ import annotations
import dataclasses as dc
from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, NotRequired, TypedDict
from pydantic import BaseModel, Field
if TYPE_CHECKING:
    from elsewhere import Ledger

class Status(str, Enum):
    OPEN = "open"
    SENT = "sent"

class Address(TypedDict):
    city: str
    floor: NotRequired[int]

class Point(NamedTuple):
    x: float
    y: float

@dc.dataclass(frozen=True)
class Line:
    sku: str
    quantity: int = 1

    @property
    def label(self) -> str:
        return self.sku

class Order(BaseModel):
    order_id: str
    status: Status
    lines: list[Line]
    parent: Order | None = None

class Receipt:
    def __init__(self, total: float):
        self.total = total
    def render(self): ...

class Lazy:
    def __getitem__(self, key): ...

@dc.dataclass
class Event:
    kind: str
@dc.dataclass
class Refund(Event):
    amount: float

def get_order(order_id: str) -> Order: ...
def locate(address: Address, ledger: Ledger | None = None) -> Point: ...
def receipt(order: Order) -> Receipt: ...
def lazy() -> Lazy: ...
def last_event() -> Event: ...
def search(
    status: Status, limit: Annotated[int, Field(ge=1, le=50)] = 10, text: str = Field(None, min_length=2)
) -> Sequence[str]: ...
async def ship(order_id: str, *, speed: Literal["slow", "fast"] = "slow") -> bool: ...
"""


def written(folder, text, name="tools.py"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def imported(path):
    module = sys.modules[path.stem] = types.ModuleType(path.stem)
    exec(compile(path.read_text(), str(path), "exec"), vars(module))
    return module


@pytest.fixture(scope="module", params=["source", "live"])
def shop(request, tmp_path_factory):
    path = written(tmp_path_factory.mktemp("shop"), SHOP, "shop_tools.py")
    from_source = load_registry(path)
    live = imported(path)
    return Checker(
        from_source if request.param == "source" else load_registry([vars(live)[t.name] for t in from_source])
    )


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("search('open', limit=50, text='ab'), search('sent', text=None)", []),
        ("search('closed')", ["invalid-argument"]),
        ("search('open', limit=0)", ["invalid-argument"]),
        ("search('open', text='a')", ["invalid-argument"]),
        ("search()", ["missing-argument"]),
        ("locate({'city': 'Oslo'}, ledger=3)", []),
        ("locate({'floor': 1})", ["invalid-argument"]),
        ("x, y = locate({'city': 'Oslo'})", []),
        ("print(ship('A'))", ["missing-await"]),
        ("await ship('A', speed='soon')", ["invalid-argument"]),
        ("receipt('A')", ["invalid-argument"]),
    ],
)
def test_source_and_live_functions_give_the_same_findings(shop, code, rules):
    assert rules_of(shop.check(code)) == rules


@pytest.mark.parametrize(
    ("code", "is_sound"),
    [
        ("print(get_order('A').lines[0].label.upper(), receipt(get_order('A')).render())", True),
        ("print(get_order('A').status == 'open', get_order('A').status.value, dict(get_order('A')))", True),
        ("print(get_order('A').model_dump()['order_id'], search(get_order('A').status))", True),
        ("point = locate({'city': 'Oslo'})\nprint(point.x + point[1], point._asdict())", True),
        ("print(lazy()['any'], last_event().amount)", True),
        ("print(get_order('A')['order_id'])", False),
        ("print(get_order('A').lines[0].price)", False),
        ("print(get_order('A').get('status'))", False),
        ("print(locate({'city': 'Oslo'}).z)", False),
        ("get_order(get_order('A').lines[0].quantity)", False),
    ],
)
def test_objects_have_attributes(shop, code, is_sound):
    assert (shop.check(code).verdict != "fail") == is_sound


@pytest.mark.parametrize(
    ("tool", "name", "attributes", "is_open"),
    [
        ("get_order", "Order", {"order_id", "status", "lines", "parent", "model_dump"}, False),
        ("get_order", "Line", {"sku", "quantity", "label"}, False),
        ("receipt", "Receipt", {"total", "render"}, False),
        ("lazy", "Lazy", set(), True),
        ("last_event", "Event", {"kind"}, True),
    ],
)
def test_a_class_is_marked_and_lists_its_attributes(shop, tool, name, attributes, is_open):
    schema = shop.registry.get(tool).output.document.root["$defs"][name]
    assert (schema["x-python-class"], schema["additionalProperties"]) == (name, is_open)
    assert attributes <= schema["properties"].keys()


@pytest.mark.parametrize(
    "docstring",
    [
        "Find.\n\nArgs:\n    tags (list of str): What to find.\n    n (int, optional): How many.\n\n"
        "Returns:\n    int: The count.",
        "Find.\n\nParameters\n----------\ntags : list of str\n    What to find.\nn : int, optional\n\n"
        "Returns\n-------\nint\n    The count.",
        "Find.\n\n:param tags: What to find.\n:type tags: list[str]\n:param int n: How many.\n"
        ":returns: The count.\n:rtype: int",
    ],
    ids=["Google", "NumPy", "Sphinx"],
)
def test_docstrings_give_types_and_descriptions(tmp_path, docstring):
    registry = load_registry(written(tmp_path, f"def find(tags, n=1):\n    {docstring!r}"))
    tool = registry.get("find")
    assert (tool.parameters[0].schema.description, tool.output.description) == ("What to find.", "The count.")
    verdicts = [
        Checker(registry).check(c).verdict for c in ("find(['a'], 2)", "find('a')", "find([], '2')", "find([])[0]")
    ]
    assert verdicts == ["pass", "fail", "fail", "fail"]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("def a(): ...\ndef _b(): ...\nif X:\n  def c(): ...\nif __name__ == '__main__':\n  def d(): ...", "a c"),
        ("from lib import c, D\n__all__ = ['a', '_b', 'c', 'D']\ndef a(): ...\ndef _b(): ...\ndef e(): ...", "a _b c"),
        ("__all__ = ['a']\n__all__ += ['b']\ndef a(): ...\ndef b(): ...", "a b"),
        ("from x import tool as t\n@t\ndef a(): ...\ndef helper(): ...\n@t('find')\ndef _b(): ...", "a find"),
        ("N = 'n'\n@mcp.tool(name=N)\ndef a(): ...\n@function_tool(name_override='o')\ndef b(): ...", "n o"),
        ("def register(mcp):\n  @mcp.tool\n  def a(): ...\n  @mcp.resource('x')\n  def b(): ...", "a"),
        ("from lib import c\ndef a(): ...\ndef b(): ...\nm.add_tool(a, name='x')\nm.tool()(b)\nm.add_tool(c)", "x b c"),
        ("def a(): ...\nt = StructuredTool.from_function(func=a)\nu = Tool(name='u', func=lambda q: q)", "a u"),
        ("@tool\ndef a(): ...\ndef b(): ...\ndef c(): ...\nAgent(tools=[a, b])", "a b"),
        ("@tool\ndef a(): ...\n@logged_tool\ndef b(): ...\n@server.call_tool()\ndef c(): ...", "a b"),
        ("class Base(Tool): ...\nclass A(Base):\n  name = 'a'\n  def forward(self): ...", "a"),
        ("class crm:\n  class notes:\n    @staticmethod\n    def find(q: str): ...", "crm.notes.find"),
        ("type Ids[T] = list[T]\nclass Page[T]: ...\ndef a[\n  T: (int, str)\n](ids: Ids[T]) -> Page[T]: ...", "a"),
    ],
)
def test_which_functions_are_tools(tmp_path, source, names):
    assert [tool.name for tool in load_registry(written(tmp_path, source))] == names.split()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@tool(name=PREFIX + 'a')\ndef a(): ...", "tools.py:1: this tool's name is only known at run time"),
        ("def a(): ...\nfor each in [a]:\n  mcp.add_tool(each)", "tools.py:3: which function"),
        ("class A(Tool):\n  def __init__(self, name): self.name = name", "tools.py:1: this tool's name"),
        ("@server.list_tools()\nasync def tools(): ...", "registry pull"),
        ("x = 1", "defines no function"),
        ("def a(:", "tools.py:1:7: not valid Python"),
        ("def a(x: " + " | ".join(["int"] * 5000) + "): ...", "too deeply"),
    ],
    ids=range(7),
)
def test_a_tool_that_cannot_be_read_is_never_dropped(tmp_path, source, message):
    with pytest.raises(InputError) as raised:
        load_registry(written(tmp_path, source))
    assert message in str(raised.value)


def test_a_listed_tool_from_elsewhere_is_reported(tmp_path, caplog):
    load_registry(written(tmp_path, "@tool\ndef a(): ...\nAgent(tools=[a, WebSearch()])"))
    assert ["tools.py:3: the tool `WebSearch()` is left out" in message for message in caplog.messages] == [True]


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python parses it")
def test_syntax_that_is_too_new_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match=r"tools.py:2:.*needs a newer Python than 3.11"):
        load_registry(written(tmp_path, 'def a(r):\n    return f"{r["k"]}"'))


SERVER = """
import datetime, enum
from dataclasses import dataclass
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, computed_field

app = MCPServer("shop")

class Size(enum.Enum):
    S = "s"
    L = "l"

@dataclass
class Box:
    size: Size
    corner: tuple[int, int]

class Parcel(BaseModel):
    parcel_id: str = Field(alias="parcelId")
    sent: datetime.date
    box: Box

@app.tool(name="get-parcel", annotations=ToolAnnotations(read_only_hint=True))
async def parcel(ctx: Context, parcel_id: str = Field(description="Its id.")) -> Parcel:
    return Parcel(parcelId=parcel_id, sent=datetime.date(2030, 1, 1), box=Box(Size.S, (1, 2)))

@app.tool()
def boxes(size: Size = Size.S) -> list[Box]:
    return [Box(size, (0, 0))]

@app.tool()
def counts() -> dict[str, int]:
    return {"a": 1}

@app.tool()
def ping():
    return "pong"
"""


def test_an_mcp_server_reads_as_it_really_serves(tmp_path):
    mcp = pytest.importorskip("mcp")
    path = written(tmp_path, SERVER, "parcel_server.py")
    registry = load_registry(path)

    async def compare():
        async with mcp.Client(imported(path).app) as client:
            served = (await client.list_tools()).tools
            assert [each.name for each in served] == [tool.name for tool in registry]
            for each, tool in zip(served, registry, strict=True):
                required = each.input_schema.get("required", [])
                assert [(p.name, p.required) for p in tool.parameters] == [
                    (name, name in required) for name in each.input_schema["properties"]
                ]
                result = (await client.call_tool(each.name, dict.fromkeys(required, "P1"))).structured_content
                assert (result is None) == (tool.output is None)
                assert result is None or not tool.output.document.violation(result, tool.output.document.root)

    asyncio.run(compare())
    checker = Checker(registry)
    assert registry.get("get-parcel").annotations == {"readOnlyHint": True}
    assert not checker.check("print(get_parcel('P1')['parcelId'], (await boxes())[0], boxes('l')['result'])").findings
    for code in ("get_parcel('P1').sent", "get_parcel('P1')['parcel_id']", "boxes('m')"):
        assert checker.check(f"print({code})").verdict == "fail"


FRAMEWORKS = '''
from typing import Annotated, TypedDict
import smolagents
from langchain_core.tools import BaseTool, InjectedToolCallId, tool
from pydantic import BaseModel, Field

class Fare(TypedDict):
    cents: int

def fare(route: str, seats: int = 1) -> Fare:
    """The fare of a route.

    Args:
        route: Its code.
        seats: How many.
    """

fare = smolagents.tool(fare)

class Timetable(smolagents.Tool):
    name = "timetable"
    description = "Departures."
    inputs = {
        "route": {"type": "string", "description": "Its code."},
        "day": {"type": "string", "description": "Which.", "enum": ["mon", "tue"], "nullable": True},
    }
    output_type = "object"
    output_schema = {"type": "object", "properties": {"times": {"type": "array"}}}
    def forward(self, route, day=None): ...

@tool("reserve")
def make_reservation(route: str, call: Annotated[str, InjectedToolCallId]) -> Fare:
    """Reserve."""

class Query(BaseModel):
    text: str
    limit: int = Field(5, le=10)

class Stops(BaseTool):
    name: str = "stops"
    description: str = "Stops."
    args_schema: type[BaseModel] = Query
    def _run(self, **arguments) -> list[str]: ...
'''


@pytest.fixture(scope="module", params=["source", "live"])
def travel(request, tmp_path_factory):
    pytest.importorskip("smolagents"), pytest.importorskip("langchain_core")
    path = written(tmp_path_factory.mktemp("travel"), FRAMEWORKS, "travel_tools.py")
    live = imported(path)
    tools = [live.fare, live.Timetable(), live.make_reservation, live.Stops()]
    return Checker(load_registry(path if request.param == "source" else tools))


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("fare('A', 2)['cents'], timetable('A', None)['times'], reserve('A')['cents'], stops('x')[0]", []),
        ("fare('A')['price']", ["undeclared-output-field"]),
        ("fare(seats=2)", ["missing-argument"]),
        ("timetable('A', day='sun')", ["invalid-argument"]),
        ("timetable(7)", ["invalid-argument"]),
        ("timetable('A')['hours']", ["undeclared-output-field"]),
        ("reserve('A', call='1')", ["unknown-argument"]),
        ("stops('x', limit=11)", ["invalid-argument"]),
    ],
)
def test_framework_tools(travel, code, rules):
    assert rules_of(travel.check(code)) == rules


def test_live_tools_and_json_mix():
    entry = {"name": "ping", "inputSchema": {"type": "object"}, "handler": len}
    assert [tool.name for tool in load_registry([len, entry, {"size": len}])] == ["len", "ping", "size"]


def test_any_callable_is_a_tool():
    class Bank:
        def balance(self, account: str) -> int: ...
        async def __call__(self, amount: int) -> None: ...

    def convert(amount: float, currency: str) -> float: ...

    tools = {"balance": Bank().balance, "pay": Bank(), "to_euros": functools.partial(convert, currency="EUR")}
    registry = load_registry(tools | {"double": lambda n: 2 * n, "least": min})
    assert [tool.signature for tool in registry][:4] == [
        "balance(account)",
        "pay(amount)",
        "to_euros(amount, *, currency=...)",
        "double(n)",
    ]
    assert not Checker(registry).check("await pay(balance('A')), least(1, 2, key=abs)").findings
    assert [tool.name for tool in load_registry(convert)] == ["convert"]


@pytest.mark.parametrize(
    ("tools", "message"), [([len, lambda: 1], "at /1: this tool has no name"), ([len, 7], "at /1: expected")]
)
def test_a_live_tool_that_cannot_be_read_is_refused(tools, message):
    with pytest.raises(InputError, match=message):
        load_registry(tools)
