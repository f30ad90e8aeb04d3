"""Real MCP servers for the tests. As a script, it serves `shop` on standard input and output."""

import os
import socket
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from mcp import types
from mcp.server import MCPServer, Server


class Order(TypedDict):
    order_id: str
    total: float


def shop():
    server = MCPServer("shop", log_level="ERROR")

    @server.tool(description=f"One order of {os.environ.get('SHOP_NAME', 'the shop')}.")
    def get_order(order_id: str) -> Order:
        Path("called").touch()

    @server.tool()
    def notes(topic: str = ""):
        Path("called").touch()

    return server


def paged(next_cursor):
    """One tool a page. `next_cursor` takes the page's number."""

    async def list_tools(_, params):
        number = int(params.cursor) if params and params.cursor else 0
        tool = types.Tool(name=f"tool_{number}", input_schema={"type": "object", "properties": {}})
        return types.ListToolsResult(tools=[tool], next_cursor=next_cursor(number))

    return Server("paged", on_list_tools=list_tools)


@contextmanager
def over_http(server, token=None):
    """Gives the URL. With a `token`, a request without it is refused."""
    app = server.streamable_http_app(stateless_http=True, json_response=True)

    async def guarded(scope, receive, send):
        if token and scope["type"] == "http" and (b"authorization", token.encode()) not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401, "headers": []})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    with serving(guarded) as address:
        yield f"{address}/mcp"


@contextmanager
def scripted(answers):
    """Gives the URL of a server with sessions that takes only POST. `answers` has the reply for each cursor."""
    from starlette.applications import Starlette
    from starlette.responses import JSONResponse, Response
    from starlette.routing import Route

    async def answer(request):
        message = await request.json()
        if "id" not in message:
            return Response(status_code=202)
        reply = {"error": {"code": -32601, "message": "Method not found"}}
        if message["method"] == "initialize":
            about = {"name": "scripted", "version": "1"}
            reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
        elif message["method"] == "tools/list":
            reply = answers[message.get("params", {}).get("cursor")]
        return JSONResponse({"jsonrpc": "2.0", "id": message["id"], **reply}, headers={"Mcp-Session-Id": "1"})

    with serving(Starlette(routes=[Route("/mcp", answer, methods=["POST"])])) as address:
        yield f"{address}/mcp"


@contextmanager
def serving(app):
    import uvicorn

    runner = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=runner.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            runner.should_exit = True
            thread.join()


if __name__ == "__main__":
    shop().run("stdio")
