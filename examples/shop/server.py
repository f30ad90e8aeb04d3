"""A small shop as an MCP server on standard input and output. Its data is in memory, so each start is a fresh one."""

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

READS, WRITES = ToolAnnotations(read_only_hint=True), ToolAnnotations(read_only_hint=False)


class Customer(BaseModel):
    customer_id: str
    name: str
    email: str


CUSTOMERS = [
    Customer(customer_id="C-7", name="Ada", email="ada@example.com"),
    Customer(customer_id="C-9", name="Grace", email="grace@example.com"),
]
ORDERS = {
    "C-7": [
        {"order_id": "A-1", "status": "late", "total": 24.5},
        {"order_id": "A-2", "status": "delivered", "total": 12.0},
        {"order_id": "A-3", "status": "late", "total": 80.0},
        {"order_id": "A-4", "status": "late", "total": 640.0},
    ],
    "C-9": [{"order_id": "A-5", "status": "open", "total": 9.9, "note": "A gift."}],
}
server = MCPServer("shop", log_level="WARNING")


@server.tool(annotations=READS)
def find_customer(email: str) -> Customer:
    """Find a customer by e-mail address."""
    for customer in CUSTOMERS:
        if customer.email == email:
            return customer
    raise ToolError(f"no customer has the address {email}")


# Like many real tools, the next two have no return type, and so no output schema.
@server.tool(annotations=READS)
def list_orders(customer_id: str):
    """List a customer's orders."""
    return {"orders": ORDERS.get(customer_id, [])}


@server.tool(annotations=WRITES)
def refund_order(order_id: str, amount: float):
    """Pay money back on an order."""
    for order in (order for orders in ORDERS.values() for order in orders):
        if order["order_id"] == order_id:
            order["status"] = "refunded"
            return {"order_id": order_id, "refunded": amount}
    raise ToolError(f"there is no order {order_id}")


if __name__ == "__main__":
    server.run("stdio")
