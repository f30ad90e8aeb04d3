"""Calls the tools through an MCP client."""

import asyncio

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main() -> None:
    async with (
        stdio_client(StdioServerParameters(command="library-server")) as streams,
        ClientSession(*streams) as session,
    ):
        await session.initialize()
        result = await session.call_tool("list_loans", {"overdue": True})
        print(len(result.structured_content["loans"]))


asyncio.run(main())
