"""How the time and the memory of a warm check grow with a program, a session and a registry.

python benchmarks/growth.py
"""

import gc
import json
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

from contractcheck import Checker, load_registry

FIXTURES = Path(__file__).parent.parent / "fixtures"
STORE = json.loads((FIXTURES / "registries" / "store.json").read_text(encoding="utf-8"))["tools"]
SOUND = FIXTURES / "sound_programs"
TASK = "What do the orders of ada@example.com come to?"
BLOCK = """\
customer_{n} = find_customer("ada@example.com")
total_{n} = 0
for order in list_orders(customer_{n}["customer_id"])["orders"]:
    total_{n} += order["{field}"] if order["status"] != "cancelled" else 0
print(f"{{customer_{n}['name']}}: {{total_{n}:.2f}}")
"""
# Lines that each add to what is known of one value, or of the path: what to start with, the line, and what to end with.
ACCUMULATIONS = {
    "additions to one sum": ("total = 0\n", 'total += get_order("A-{n}")["total"]\n', "print(total)"),
    "calls that each have a guard": ("", 'if get_order("A-{n}")["total"] < 0:\n    raise ValueError\n', "print(0)"),
    "additions to one list": ("orders = []\n", 'orders.append(get_order("A-{n}"))\n', 'print(orders[0]["total"])'),
}
SUMMING_STEP = 'orders.append({element})\nprint(sum(order["total"] for order in orders))'
VERBS = ("get", "list", "create", "delete", "update", "search", "send", "convert")


def seconds(action: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        gc.collect()
        start = process_time()
        action()
        return process_time() - start

    return min(once() for _ in range(repeats))


def blocks(count: int, field: str = "total") -> list[str]:
    return [BLOCK.format(n=n, field=field) for n in range(count)]


def tenfold(what: str, sizes: tuple[int, int], run: Callable[[int], object]) -> str:
    small, large = (seconds(lambda size=size: run(size)) for size in sizes)  # type: ignore[misc]
    least, most = (peak_bytes(lambda size=size: run(size)) for size in sizes)  # type: ignore[misc]
    return (
        f"{sizes[1]:,} {what} against {sizes[0]:,}: {large / small:.1f} times the time ({large:.2f} s), "
        f"{most / least:.1f} times the memory ({most / 1e6:.0f} MB)"
    )


def peak_bytes(action: Callable[[], object]) -> int:
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def accumulating(checker: Checker, shape: tuple[str, str, str], count: int) -> None:
    first, line, last = shape
    report = checker.check(first + "".join(line.format(n=n) for n in range(count)) + last)
    assert report.coverage.tool_calls == count, "the analysis did not get to the end"


def summing_session(checker: Checker, element: str, count: int) -> None:
    session = checker.session(TASK)
    session.record("orders = []", "")
    for n in range(count):
        session.check(step := SUMMING_STEP.format(element=element.replace("N", str(n))))
        session.record(step, "12.5")


def padded(tools: list[Any], size: int) -> Checker:
    def filler(n: int) -> Any:
        thing = "".join("bdfgklmnprstvz"[int(digit)] + "aeiou"[at] for at, digit in enumerate(f"{n // len(VERBS):03}"))
        return {**STORE[n % len(STORE)], "name": f"{VERBS[n % len(VERBS)]}_{thing}_record"}

    return Checker(load_registry({"tools": tools + [filler(n) for n in range(size - len(tools))]}))


def many_tools() -> str:
    """On the sound programs, and on each with a misspelt key or tool, since advice searches the registry."""
    records = [json.loads(line) for line in (SOUND / "programs.jsonl").read_text(encoding="utf-8").splitlines()]
    ratios = []
    for name in sorted({record["registry"] for record in records})[:4]:
        tools = json.loads((SOUND / name).read_text(encoding="utf-8"))["tools"]
        checkers = padded(tools, 20), padded(tools, 5000)
        gc.freeze()  # Or the collection before each timing would walk all those tools.
        for record in (each for each in records if each["registry"] == name and isinstance(each["code"], str)):
            code, task = record["code"], record["task"]
            for text in (code, code.replace('["', '["no_', 1).replace(f"{tools[0]['name']}(", "get_anything(")):
                few, many = (seconds(lambda c=c, t=text, k=task: c.check(t, k).feedback()) for c in checkers)  # type: ignore[misc]
                ratios.append(many / few)
    return f"5,000 tools against 20: {median(ratios):.2f} times the time at the median, {max(ratios):.1f} at most"


if __name__ == "__main__":
    store = Checker(load_registry({"tools": STORE}))

    def in_steps(count: int) -> None:
        session = store.session(TASK)
        for step in blocks(count):
            session.check(step)
            session.record(step, "Ada: 12.50")

    print(tenfold("lines", (500, 5000), lambda lines: store.check("".join(blocks(lines // 5)), TASK)))
    print(tenfold("faulty lines", (500, 5000), lambda lines: store.check("".join(blocks(lines // 5, "sum")), TASK)))
    print(tenfold("steps", (50, 500), in_steps))
    for what, shape in ACCUMULATIONS.items():
        print(tenfold(what, (800, 8000), partial(accumulating, store, shape)))
    for what, element in (("results", 'get_order("A-N")'), ("own records", '{"total": get_order("A-N")["total"]}')):
        print(tenfold(f"steps that sum a growing list of {what}", (50, 500), partial(summing_session, store, element)))
    print(tenfold("programs", (50, 500), lambda count: [store.check(code, TASK) for code in blocks(count)]))
    print(many_tools())
