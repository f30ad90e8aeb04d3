import asyncio

import pytest

from tests.hosts.shop import TOOLS, assert_agree

codeact = pytest.importorskip("agent_framework_monty", reason="Agent Framework is not installed; run `make test-hosts`")

PROGRAMS = [
    "print((await get_order(order_id='A-1'))['total'])",
    "(await get_order(order_id='A-1'))['total']",
    "print((await get_order(order_id='A-1'))['amount'])",
    "print((await get_order(order_id='A-1')).total)",
    "print(await get_order('A-1'))",
    "print(await get_order({'order_id': 'A-1'}))",
    "print(get_order(order_id='A-1')['total'])",
    "print(await count_orders() + 1)",
    "print((await call_tool('get_order', order_id='A-1'))['total'])",
    "print(await call_tool('get_order', {'order_id': 'A-1'}))",
    "print(await call_tool('get_order', id='A-1'))",
    "print(await call_tool('count_orders'))",
    "print(await call_tool('count_order'))",
    "print(await asyncio.gather(count_orders(), get_order(order_id='A-1')))",
    "print(json.dumps(await count_orders()))",
    "import json\nprint(json.dumps(await count_orders()))",
    "order = await get_order(order_id='A-1')\ndel order['total']\nprint(order)",
    "final_answer(await count_orders())",
    ["count = await count_orders()\nprint(count)", "print(count)"],
]


async def run(steps):
    tool = codeact.MontyExecuteCodeTool(tools=TOOLS, include_detailed_errors=True)
    for step in steps:
        (shown,) = await tool.invoke(arguments={"code": step})
        assert shown.type == "text", shown.error_details


@pytest.mark.parametrize("code", PROGRAMS)
def test_it_raises_exactly_when_the_checker_blocks(code):
    assert_agree(lambda steps: asyncio.run(run(steps)), "agent-framework", code)
