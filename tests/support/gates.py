"""A shop whose tools note their calls, and the steps that a scripted model sends to it."""

from typing_extensions import TypedDict

TASK = "Refund order A-17."
# The first line is sound, so a refund shows that the step was run.
FAULTY = "refund(order_id='A-17')\nprint(get_order(order_id='A-17')['amount'])"
FIXED = FAULTY.replace("amount", "total")
# How often this refunds is known only once it runs.
REFUND_MANY = "for key in get_customer(name='Ada'):\n    refund(order_id=key)"
ONE_REFUND = {
    "version": 1,
    "items": [{"id": "once", "text": "One refund.", "check": {"calls": {"tool": "refund", "at_most": 1}}}],
}


class Order(TypedDict):
    order_id: str
    total: float


def shop():
    """The tools, and the list of the orders that were refunded."""
    refunded = []

    def get_order(order_id: str) -> Order:
        """Look an order up.

        Args:
            order_id: Its id.
        """
        return {"order_id": order_id, "total": 12.5}

    def refund(order_id: str) -> bool:
        """Refund an order.

        Args:
            order_id: Its id.
        """
        refunded.append(order_id)
        return True

    def get_customer(name: str) -> dict:
        """Look a customer up.

        Args:
            name: The customer's name.
        """
        return {"name": name, "email": "ada@example.com"}

    return [get_order, refund, get_customer], refunded
