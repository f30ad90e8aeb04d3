"""Tools for the real executors to call, and what the checker says of a program that calls them."""

from typing_extensions import TypedDict

from contractcheck import Checker, load_registry


class Order(TypedDict):
    order_id: str
    total: float


def get_order(order_id: str) -> Order:
    """Look an order up.

    Args:
        order_id: Its id.
    """
    return {"order_id": order_id, "total": 12.5}


def count_orders() -> int:
    """Count the orders."""
    return 3


TOOLS = [get_order, count_orders]
REGISTRY = load_registry(TOOLS)


def findings(host, code, registry=REGISTRY, severity="error"):
    return [each for each in Checker(registry, host=host).check(code).findings if each.severity == severity]


def assert_agree(run, host, code, registry=REGISTRY):
    """The executor raises exactly when the checker has an error. `code` is a program, or a list of steps."""
    raised = None
    try:
        run([code] if isinstance(code, str) else code)
    except Exception as error:
        raised = error
    errors = findings(host, code, registry)
    assert bool(raised) == bool(errors), (raised, [each.message for each in errors])
