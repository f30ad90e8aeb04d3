import importlib
import sys
from dataclasses import dataclass
from typing import Annotated, NotRequired, TypedDict

import pytest

from contractcheck import Checker, InputError, load_registry
from tests.support import rules_of


def written(folder, **files):
    for name, text in files.items():
        path = folder / (name.replace("_S_", "/") + ".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


def names_in(source):
    return " ".join(tool.name for tool in load_registry(source))


def verdicts(source, *programs):
    checker = Checker(load_registry(source))
    return " ".join(checker.check(program).verdict for program in programs)


MODELS = """
from typing import TypedDict
raise SystemExit("never run")
class Line(TypedDict):
    sku: str
class Order(TypedDict):
    lines: list["Line"]
"""
READS = "print(get('a')['lines'][0]['sku'])", "print(get('a')['lines'][0]['other'])"


@pytest.mark.parametrize(
    ("imported", "hint"),
    [
        ("from .models import Order", "Order"),
        ("from .models import Order as Sale", "'Sale'"),
        ("from .models import *", "Order"),
        ("from . import models", "models.Order"),
        ("import shop.models", "shop.models.Order"),
        ("import shop.models as m", "m.Order"),
        ("if TYPE_CHECKING:\n  from shop.kinds import Order", "'Order'"),
    ],
)
@pytest.mark.parametrize("given", ["shop", "shop/tools.py"])
def test_models_come_from_other_files(tmp_path, imported, hint, given):
    tools = f"{imported}\nclass Line(TypedDict):\n  other: int\ndef get(id: str) -> {hint}: ..."
    front = {"__init__": "from .tools import get", "kinds_S___init__": "from ..models import Order"}
    written(tmp_path / "shop", models=MODELS, tools=tools, **front)
    assert verdicts(tmp_path / given, *READS) == "pass fail"


def test_a_script_imports_from_beside_it(tmp_path):
    written(tmp_path, models=MODELS, tools="from models import Order\ndef get(id: str) -> Order: ...")
    assert verdicts(tmp_path / "tools.py", *READS) == "pass fail"


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"__init__": "from .a import f as g\nfrom os import getcwd", "a": "def f(): ...\ndef h(): ..."}, "g"),
        ({"__init__": "from .a import *", "a": "__all__ = ['f']\ndef f(): ...\ndef h(): ..."}, "f"),
        ({"__init__": "from . import a\nfrom .a import f", "a": "def f(): ..."}, "f"),
        (
            {"a": "def f(): ...\ndef g(): ...", "b": "def f(): ...", "_c": "def h(): ...", "test_a": "def t(): ..."},
            "a.f g b.f",
        ),
        (
            {
                "a": "def f(): ...",
                "b": "@mcp.tool()\ndef f(): ...",
                "c": "from . import a\nmcp.add_tool(a.f, name='g')",
            },
            "f g",
        ),
        ({"__init__": "from .a import f", "a": "from . import f", "b": "def g(): ..."}, "g"),
    ],
)
def test_which_functions_of_a_package_are_tools(tmp_path, files, names):
    assert names_in(written(tmp_path, **files)) == names


def test_a_broken_file_costs_only_what_it_defines(tmp_path, caplog):
    written(tmp_path, models="class Order(:", tools="from .models import Order\ndef get(id: str) -> Order: ...")
    assert verdicts(tmp_path, *READS) == "undecided undecided"
    assert "models.py:1:13: not valid Python" in caplog.text


def test_a_subclass_in_another_file_leaves_a_result_open(tmp_path):
    models = "class Event:\n  kind: str\nclass Refund(Event):\n  cents: int"
    written(tmp_path, models=models, tools="from .models import Event\ndef last() -> Event: ...")
    assert verdicts(tmp_path / "tools.py", "print(last().cents)") != "fail"


def test_a_package_has_its_overlay_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(written(tmp_path / "shop", tools="def go(): ..."))
    (tmp_path / "shop.contracts.json").write_text('{"version": 1, "tools": {"go": {"effect": "write"}}}')
    assert load_registry(".").get("go").effect == "write"


CLIENT = """
from functools import cached_property
from typing import TypedDict

class Order(TypedDict):
    total: float

class Transport:
    def request(self): ...

class Resource:
    def __init__(self, client: "Shop"):
        self.client = client

class Refunds(Resource):
    async def create(self, order_id: str) -> None: ...

class Orders(Resource):
    def list(self, limit: int = 10) -> list[Order]: ...
    @cached_property
    def refunds(self):
        return Refunds(self.client)

class Shop:
    def __init__(self):
        self._transport = Transport()
        self.orders = Orders(self)
    @property
    def region(self) -> str:
        raise SystemExit("never run")
    @staticmethod
    def ping(times: int) -> bool: ...
    def _sign(self): ...
"""


@pytest.fixture(params=["source", "chosen", "class", "instance"])
def shop(request, tmp_path, monkeypatch):
    path = written(tmp_path, shop_client=CLIENT) / "shop_client.py"
    monkeypatch.syspath_prepend(tmp_path)
    cls = importlib.import_module("shop_client").Shop
    yield {"source": path, "chosen": f"{path}:Shop", "class": cls, "instance": cls()}[request.param]
    del sys.modules["shop_client"]


def test_the_methods_of_a_client_are_tools(shop, caplog):
    assert sorted(names_in(shop).split()) == ["orders.list", "orders.refunds.create", "ping"]
    good = "print(orders.list(5)[0]['total'], client.ping(1))\nawait client.orders.refunds.create('a')"
    bad = "orders.list('5')", "print(client.orders.list()[0]['cost'])", "ping()", "orders.lists()"
    assert verdicts(shop, good, *bad) == "pass fail fail fail fail"
    assert caplog.messages == []


def test_an_instance_gives_its_name(tmp_path):
    path = written(tmp_path, tools=CLIENT + "shop = Shop()") / "tools.py"
    assert verdicts(path, "shop.orders.list()", "shop.orders.list('5')") == "pass fail"


def test_a_client_with_an_async_twin_may_be_awaited(tmp_path):
    source = "class Shop:\n  def ping(self): ...\nclass AsyncShop:\n  async def ping(self): ..."
    assert verdicts(written(tmp_path, tools=source) / "tools.py", "ping()", "await client.ping()") == "pass pass"


def test_what_a_client_may_have_besides_is_reported(tmp_path, caplog):
    path = written(tmp_path, tools="from lib import Base\nclass Shop(Base):\n  def ping(self): ...") / "tools.py"
    assert names_in(path) == "ping"
    assert "tools.py:2: what `Shop` inherits from `Base` is left out" in caplog.text
    with pytest.raises(InputError, match="no class or client `Shops`; did you mean `Shop`"):
        load_registry(f"{path}:Shops")


def test_a_live_client_under_a_name(caplog):
    class Shop:
        def ping(self): ...
        @property
        def orders(self):
            raise SystemExit("never run")

    assert names_in({"shop": Shop()}) == "shop.ping"
    assert "the property `orders` is left out" in caplog.text


def test_a_live_client_that_imports_its_parts_late(tmp_path, monkeypatch):
    front = "class Shop:\n  @property\n  def orders(self):\n    from .orders import Orders\n    return Orders(self)"
    written(tmp_path / "late_shop", __init__=front, orders="class Orders:\n  def list(self): ...")
    monkeypatch.syspath_prepend(tmp_path)
    assert names_in(importlib.import_module("late_shop").Shop()) == "orders.list"
    assert names_in(tmp_path / "late_shop") == names_in(f"{tmp_path / 'late_shop'}:Shop") == "orders.list"


def test_a_mark_that_cannot_be_read_costs_a_package_one_tool(tmp_path, caplog):
    written(tmp_path, a="@mcp.tool(name=make())\ndef f(): ...\ndef main(): ...")
    with pytest.raises(InputError, match="only known at run time"):
        load_registry(tmp_path)
    written(tmp_path, b="class Names(Enum):\n  GO = 'go'\n@mcp.tool(name=Names.GO.value)\ndef f(): ...")
    assert names_in(tmp_path) == "go"
    assert "a.py:1: this tool's name is only known at run time" in caplog.text


CALLS = "find(city='Oslo', days=2)", "find(days=2)", "find(city='Oslo', days='2')", "find(city='Oslo')"
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer"}},
    "required": ["city"],
}


@pytest.mark.parametrize(
    ("declared", "last"),
    [
        ("@tool('find', 'Finds.', {'city': Annotated[str, 'Where'], 'days': int})", "fail"),
        ("@tool('find', 'Finds.', Query)", "pass"),
        (f"@tool(name='find', description='Finds.', input_schema={SCHEMA})", "pass"),
        (f"S = {SCHEMA}\n@tool('find', 'Finds.', S)", "pass"),
    ],
)
def test_the_claude_agent_sdk(tmp_path, declared, last, caplog):
    query = "from claude_agent_sdk import tool\nclass Query(TypedDict):\n  city: str\n  days: NotRequired[int]"
    source = f"{query}\n{declared}\nasync def handle(args) -> dict: ...\ncreate_sdk_mcp_server('s', tools=[handle])"
    path = written(tmp_path, tools=source) / "tools.py"
    assert names_in(path) == "find"
    assert verdicts(path, *CALLS) == f"pass fail fail {last}"
    assert caplog.messages == []


class Query(TypedDict):
    city: str
    days: NotRequired[int]


@pytest.mark.parametrize(
    ("schema", "last"), [({"city": Annotated[str, "Where"], "days": int}, "fail"), (Query, "pass"), (SCHEMA, "pass")]
)
def test_a_live_tool_of_the_claude_agent_sdk(schema, last):
    @dataclass
    class SdkMcpTool:
        input_schema: object
        name: str = "find"
        description: str = "Finds."
        annotations: None = None

    assert verdicts([SdkMcpTool(schema)], *CALLS) == f"pass fail fail {last}"


def server(folder, listed, before=""):
    head = "from mcp import types\nimport plugins\n"
    source = f"{head}{before}\n@server.list_tools()\nasync def list_tools():\n  return [{listed}]"
    return written(folder, server=source) / "server.py"


@pytest.mark.parametrize(
    ("listed", "before"),
    [
        (f"types.Tool(name='find', description=help(), inputSchema={SCHEMA})", ""),
        (f"{{'name': 'find', 'inputSchema': {SCHEMA}}}", ""),
        ("Tool(name=f'{F}nd', input_schema={**S, 'title': title()})", f"F = 'fi'\nS = {SCHEMA}"),
        (
            "Tool(name=Names.FIND.value, inputSchema=Query.model_json_schema())",
            "class Names(str, Enum):\n  FIND = 'find'\nclass Query(BaseModel):\n  city: str\n  days: int = 1",
        ),
        ("*TOOLS", "from .catalogue import TOOLS"),
    ],
)
def test_tools_that_a_server_lists(tmp_path, listed, before, caplog):
    written(tmp_path, catalogue=f"TOOLS = [Tool(name='find', inputSchema={SCHEMA})]")
    assert verdicts(server(tmp_path, listed, before), *CALLS) == "pass fail fail pass"
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("listed", "code", "warning"),
    [
        ("Tool(name='go', inputSchema=make())", "go(a=1)", "server.py:7: tool `go`: `make()` is only known"),
        ("Tool(name='go', inputSchema={'properties': {'a': {'enum': kinds()}}})", "go(a=1)", "`kinds()` is only"),
        ("Tool(name='go', inputSchema={'properties': {**more()}})", "go(a=1)", "`more()` is only known"),
        ("Tool(name='go', inputSchema=CHANGED)", "go(a=1)", "`CHANGED` is only known"),
        ("*(Tool(name=n, inputSchema={}) for n in all())", None, "server.py:7: this tool is left out"),
        ("*plugins.tools()", None, "the tools of `plugins.tools()` are left out"),
    ],
)
def test_what_a_server_computes_is_reported(tmp_path, listed, code, warning, caplog):
    before = "CHANGED = {'properties': {}}\nCHANGED['properties']['a'] = {}"
    checker = Checker(load_registry(server(tmp_path, f"Tool(name='find', inputSchema={SCHEMA}), {listed}", before)))
    (message,) = caplog.messages
    assert warning in message
    assert rules_of(checker.check("find(days=2)")) == ["missing-argument"]
    assert code is None or checker.check(code).verdict == "undecided"
