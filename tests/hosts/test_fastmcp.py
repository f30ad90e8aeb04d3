import asyncio

import pytest

from contractcheck import load_registry
from tests.hosts.shop import assert_agree, count_orders, get_order

pytest.importorskip("fastmcp", reason="FastMCP is not installed; run `make test-hosts`")

import fastmcp
from fastmcp.experimental.transforms.code_mode import CodeMode

ORDER = "await call_tool('get_order', {'order_id': 'A-1'})"
CODE_MODE = [
    f"return ({ORDER})['total']",
    f"({ORDER})['total']",
    f"return ({ORDER})['amount']",
    f"return ({ORDER}).total",
    "return call_tool('get_order', {'order_id': 'A-1'})['total']",
    "return await call_tool('get_order', order_id='A-1')",
    "return await call_tool('get_order', {'id': 'A-1'})",
    "return await call_tool('get_order', params={'order_id': 'A-1'})",
    "return await call_tool(tool_name='get_order', params={'order_id': 'A-1'})",
    "return await get_order(order_id='A-1')",
    "return (await call_tool('count-orders', {}))['result'] + 1",
    "return await call_tool('count-orders', {}) + 1",
    "return await call_tool('count_orders', {})",
    "return await call_tool('count-orders')",
    "import asyncio\nreturn await asyncio.gather(call_tool('count-orders', {}), call_tool('count-orders', {}))",
    f"order = {ORDER}\ndel order['total']\nreturn order",
    f"return callable({ORDER})",
    [f"order = {ORDER}\nreturn 1", "return order['total']"],
]
RESULT = "await client.call_tool('get_order', {'order_id': 'A-1'})"
CLIENT = [
    f"print(({RESULT}).data.total)",
    f"print(({RESULT}).structured_content['total'])",
    f"print(({RESULT}).structured_content['amount'])",
    f"print(({RESULT})['total'])",
    f"print(({RESULT}).is_error, ({RESULT}).content[0].text)",
    "print((await client.call_tool('count-orders')).data + 1)",
    "print((await client.call_tool('count-orders', timeout=5, raise_on_error=False)).data)",
    "print((await client.call_tool_mcp('count-orders', {})).structured_content['result'])",
    "print(await client.call_tool('count_orders'))",
    "print(await client.call_tool('get_order', order_id='A-1'))",
]


def server(*transforms):
    made = fastmcp.FastMCP("shop", transforms=list(transforms))
    made.tool(get_order)
    made.tool(count_orders, name="count-orders")
    return made


@pytest.fixture(scope="module")
def registry():
    async def listed():
        async with fastmcp.Client(server()) as client:
            return [each.model_dump(by_alias=True, exclude_none=True) for each in await client.list_tools()]

    return load_registry(asyncio.run(listed()))


@pytest.mark.parametrize("code", CODE_MODE)
def test_code_mode_raises_exactly_when_the_checker_blocks(registry, code):
    async def run(steps):
        async with fastmcp.Client(server(CodeMode())) as client:
            for step in steps:
                assert (await client.call_tool("execute", {"code": step})).content

    assert_agree(lambda steps: asyncio.run(run(steps)), "fastmcp", code, registry)


@pytest.mark.parametrize("line", CLIENT)
def test_the_client_raises_exactly_when_the_checker_blocks(registry, line):
    code = (
        "import asyncio\nfrom fastmcp import Client\n"
        f"async def main():\n    async with Client(server) as client:\n        {line}\nasyncio.run(main())"
    )
    host = {"name": "mcp", "predefined": ["server"]}
    assert_agree(lambda _: exec(code, {"server": server()}), host, code, registry)
