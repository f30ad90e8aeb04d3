import asyncio

import pytest

from contractcheck import load_registry
from tests.hosts.shop import assert_agree, count_orders, get_order

pytest.importorskip("mcp")

from mcp.server import MCPServer

RESULT = "await client.call_tool('get_order', {'order_id': 'A-1'})"
CALLS = [
    "'count-orders'",
    "'count-orders', None",
    "'count-orders', {}, 5",
    "'count_orders'",
    "'get_order'",
    "'get_order', {'id': 'A-1'}",
    "'get_order', order_id='A-1'",
    "name='get_order', arguments={'order_id': 'A-1'}",
    "'get_order', {'order_id': 'A-1'}, read_timeout_seconds=5",
]
LINES = [
    *(f"assert not (await client.call_tool({each})).is_error" for each in CALLS),
    f"print(({RESULT}).structured_content['total'])",
    f"print(({RESULT}).structured_content['amount'])",
    f"print(({RESULT})['total'])",
    f"print(({RESULT}).total)",
    f"print(({RESULT}).model_dump(), ({RESULT}).meta)",
    f"print(json.loads(({RESULT}).content[0].text)['total'])",
    f"print(json.loads(({RESULT}).content[0].text)['amount'])",
    f"print(json.loads({RESULT}))",
    f"print([block.text for block in ({RESULT}).content if block.type == 'text'])",
    "print(json.loads((await client.call_tool('count-orders')).content[0].text) + 1)",
    "print((await client.call_tool('count-orders')).structured_content['result'] + 1)",
    "print((await client.session.call_tool('count-orders')).structured_content['result'])",
    "print([each.name for each in (await client.list_tools()).tools])",
    "print(await get_order(order_id='A-1'))",
]


def server():
    made = MCPServer("shop")
    made.tool()(get_order)
    made.tool("count-orders")(count_orders)
    return made


@pytest.fixture(scope="module")
def registry():
    return load_registry(
        [each.model_dump(by_alias=True, exclude_none=True) for each in asyncio.run(server().list_tools())]
    )


@pytest.mark.parametrize("line", LINES)
def test_the_client_raises_exactly_when_the_checker_blocks(registry, line):
    code = (
        "import asyncio, json\nfrom mcp import Client\n"
        f"async def main():\n    async with Client(server) as client:\n        {line}\nasyncio.run(main())"
    )
    host = {"name": "mcp", "predefined": ["server"]}
    assert_agree(lambda _: exec(code, {"server": server()}), host, code, registry)
