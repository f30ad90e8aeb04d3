"""Checks plans against the writes that programs really make on fake tools.

    python -m benchmarks.plans [--programs 5000] [--first 0]

Every write must be in the plan, within its bound, unless the plan says that it is incomplete. Even numbers are
generated programs over synthetic registries; odd ones put a write within the ways in which Python repeats a call.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from math import inf, prod
from pathlib import Path
from textwrap import indent
from typing import Any

from benchmarks.generated import cases, execute
from contractcheck import Checker, Plan, load_registry
from contractcheck.registry.contracts import parse_path
from contractcheck.registry.effects import Effect
from contractcheck.testing.choices import Choices

RUNS = 6
PRELUDE = """import collections, contextlib, copy, functools, heapq, itertools, json
from concurrent.futures import ThreadPoolExecutor
rows = list_orders("C-1")["orders"]
"""
# `@` is another of these, or `rows`.
ITERABLES = """rows[0:1] + rows|[1, 2, 3]|range(14)|range(len(rows))|range(len(rows) + 1)|range(2 * len(rows))|"abc"
stock_levels()|stock_levels().items()|list_orders("C-2")["orders"]|locate_parcel("A-1")|get_order("A-1")
get_order("A-1")["status"]|get_order("A-1").values()|search_products("x")|list(@)|list(@) * 2|list(@) + list(@)
[*@, 0]|[*@, *@]|list(@)[1:]|list(@)[:2]|list(@)[::-1]|sorted(@, key=str)|reversed(list(@))|enumerate(@)|zip(@, @)
[x for x in @ if str(x) > "A"]|[y for x in @ for y in @]|(x for x in @)|{str(x) for x in @}|{str(x): 1 for x in @}
map(str, @)|filter(None, @)|list(@) or [0]|(@ if rows else @)|itertools.chain(@, @)|itertools.product(@, @)
itertools.zip_longest(@, @)|itertools.islice(@, 2)|itertools.combinations(@, 2)
itertools.accumulate(map(str, @), initial="")
itertools.chain.from_iterable([@, @])|itertools.groupby(@, str)|itertools.pairwise(@)|collections.deque(@)
collections.Counter(map(str, @))|dict.fromkeys(map(str, @))|{**stock_levels(), "more": 1}|copy.deepcopy(list(@))
json.loads(json.dumps(rows))|",".join(map(str, @)).split(",")[:3]|heapq.nlargest(2, @, key=str)
sum([list(@), list(@)], [])
[i for o in rows for i in o["items"]]|set(map(str, @)).union(map(repr, @), "ab")|itertools.permutations(list(@)[:3])"""
# `BODY` is a block, `EACH` an iterable, and `N` tells the names of one level from another's.
FORMS = [
    "for xN in EACH:\n    BODY",
    "for xN in EACH:\n    if rows:\n        continue\n    BODY\nelse:\n    BODY",
    "if len(rows) > 1:\n    BODY",
    "try:\n    rows[1]\n    BODY\nexcept IndexError:\n    BODY",
    "try:\n    rows[1]\nexcept IndexError:\n    pass\nfinally:\n    BODY",
    "for xN in EACH:\n    try:\n        if rows:\n            continue\n    finally:\n        BODY",
    "nN = 0\nwhile nN < 2:\n    nN += 1\n    BODY",
    "qN = list(EACH)\nwhile qN:\n    qN.pop()\n    BODY",
    *(
        f"qN = {start}\n{change}\nfor xN in qN:\n    BODY"
        for start in ("list(EACH)", 'list_orders("C-3")["orders"]')
        for change in (
            "qN.append(1)",
            "qN.extend(EACH)",
            "qN += [1, 2]",
            "qN *= 2",
            "qN.insert(0, 1)",
            "qN[:0] = [1, 2]",
        )
    ),
    "qN = []\nfor yN in EACH:\n    qN.append(yN)\n    qN.append(yN)\nfor xN in qN:\n    BODY",
    "qN = [1]\nfor xN in qN:\n    if len(qN) < 3:\n        qN.append(1)\n    BODY",
    "qN = stock_levels()\nqN['more'] = qN['most'] = {}\nfor xN in qN:\n    BODY",
    *(
        f"def fN(*_):\n    BODY\n    return 1\n{use}"
        for use in (
            *("fN(); fN()", "[fN(x) for x in EACH]", "[1 for x in EACH if fN(x)]", "list(map(fN, EACH))"),
            *(
                "sorted(EACH, key=fN)",
                "max(EACH, key=fN, default=0)",
                "list(filter(fN, EACH))",
                "list(EACH).sort(key=fN)",
            ),
            *("all(fN(x) for x in EACH)", "functools.reduce(fN, EACH, 0)", "gN = functools.partial(fN, 1)\ngN(); gN()"),
            *("{'a': fN}['a']()", "for gN in [fN, fN]:\n    gN()", "list(itertools.starmap(fN, zip(EACH)))"),
            *("dN = collections.defaultdict(fN)\ndN[1], dN[2]", "gN = functools.cache(fN)\ngN(1); gN(2)"),
            *("list(itertools.takewhile(fN, EACH))", "[k for k, _ in itertools.groupby(EACH, fN)]"),
            "with ThreadPoolExecutor(1) as pN:\n    list(pN.map(fN, EACH))",
            "with ThreadPoolExecutor(1) as pN:\n    [pN.submit(fN, x) for x in EACH]",
            "gN = (fN(x) for x in EACH)\nnext(gN, 0); next(gN, 0); list(gN)",
            "def twiceN(f):\n    return lambda: (f(), f())\ntwiceN(fN)()",
            "sorted([3, 1, 2], key=functools.cmp_to_key(fN))",
        )
    ),
    "def fN(n):\n    BODY\n    if n:\n        fN(n - 1)\nfN(2)",
    "def fN(n):\n    if n:\n        return fN(n - 1), fN(n - 1)\n    BODY\nfN(2)",
    "def gN():\n    for x in EACH:\n        BODY\n        yield x\nlist(gN()); next(gN(), 0)",
    "def gN():\n    yield from EACH\n    yield 1\nfor xN in gN():\n    BODY",
    "@contextlib.contextmanager\ndef cN():\n    BODY\n    yield\nwith cN(), cN():\n    pass",
    *(
        f"class CN:\n    {method}:\n        BODY\n        return {result}\n{use}"
        for method, result, use in (
            ("def __init__(self)", "None", "[CN() for x in EACH]"),
            ("def __lt__(self, other)", "True", "sorted([CN(), CN(), CN()])"),
            ("def __lt__(self, other)", "True", "min([CN() for x in EACH], default=0)"),
            ("def __eq__(self, other)", "False", "CN() in [CN(), CN(), CN()]"),
            ("def __repr__(self)", "''", "oN = CN()\nprint([oN, oN], f'{oN!r}')"),
            ("def __iter__(self)", "iter([1])", "oN = CN()\nlist(oN), [*oN]"),
            ("def __bool__(self)", "True", "oN = CN()\nall([oN, oN]); oN and not oN"),
            ("def __radd__(self, other)", "0", "sum(CN() for x in EACH)"),
            ("@property\n    def p(self)", "1", "oN = CN()\noN.p + oN.p"),
        )
    ),
]
WRITES = [
    *['cancel_order("A-1")'] * 4,
    'list(map(cancel_order, ["A-1", "A-2"]))',
    '(cancel_order if rows else get_order)("A-1")',
    'sorted(["A-1", "A-2"], key=lambda each: str(cancel_order(each)))',
]


@cache
def _store() -> Checker:
    return Checker(load_registry(Path(__file__).parents[1] / "fixtures/registries/store.json"))


def _iterable(choices: Choices, depth: int) -> str:
    first, *parts = (choices.pick(ITERABLES.replace("\n", "|").split("|")) if depth else "rows").split("@")
    return first + "".join(_iterable(choices, choices.below(depth)) + part for part in parts)


def repeating_program(choices: Choices) -> str:
    code = choices.pick(WRITES)
    for level in range(1 + choices.below(2)):
        form = FORMS[0] if choices.one_in(4) else choices.pick(FORMS)
        lines = (
            re.sub(r"N\b", str(level), form).replace("EACH", f"({_iterable(choices, choices.below(3))})").split("\n")
        )
        code = "\n".join(indent(code, line.removesuffix("BODY")) if line.endswith("BODY") else line for line in lines)
    return PRELUDE + code


def programs(numbers: range) -> Iterator[tuple[int, Checker, str]]:
    for number, _, checker, program in cases(numbers[::2], []):
        yield number, checker, program.code if number % 4 else program.sound_code
    for number in numbers[1::2]:
        yield number, _store(), repeating_program(Choices.seeded(number))


def _lengths(value: Any, path: tuple[object, ...]) -> Iterator[int]:
    if isinstance(value, str) and value[:1] in ("[", "{"):
        value = json.loads(value)
    value = getattr(value, "__dict__", value)
    if not isinstance(value, list | tuple | set | dict):
        return
    if not path:
        yield len(value)
    for key, inner in (value.items() if isinstance(value, dict) else enumerate(value)) if path else ():
        yield from _lengths(inner, path[1:]) if path[0] in (key, ..., "*") else ()


def allowed(plan: Plan, tool: str, results: list[tuple[str, Any]]) -> float:
    """How many calls of the tool the plan allows for, given what the tools returned."""

    def longest(place: str) -> int:
        name, _, path = place.partition("()")
        steps = (parse_path(f"result{path}") or ())[1:]
        return max((n for each, result in results if each == name for n in _lengths(result, steps)), default=0)

    entries = [each for each in plan.writes if each.tool == tool]
    return sum(inf if each.times is None else each.times * prod(map(longest, each.per)) for each in entries)


def judge(checker: Checker, code: str, runs: int = RUNS) -> tuple[str, str]:
    """The outcome, and what is wrong if it is `understated`."""
    plan, registry, outcome = checker.assess(code).plan, checker.registry, "no write made"
    if not plan.is_complete:
        return "incomplete", ""
    names = {tool.name: tool.python_name for tool in registry}
    for run in range(runs):
        done = execute(code, registry, checker.options.host, run)
        results = [(names[name], result) for (name, _), result in zip(done.calls, done.results, strict=True)]
        for tool, count in Counter(name for name, _ in results).items():
            if (found := registry.get(tool)) and found.effect is not Effect.READ:
                if count > (most := allowed(plan, tool, results)):
                    return "understated", f"{code}\n\n{plan}\n\nrun {run}: {count} calls of {tool}, not at most {most}"
                outcome = "within a plan with no bound" if most == inf else "within its bound"
    return outcome, ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first program; an even one")
    options, outcomes = parser.parse_args(), Counter[tuple[str, str]]()
    for number, checker, code in programs(range(options.first, options.first + options.programs)):
        outcome, fault = judge(checker, code)
        outcomes["repeating" if number % 2 else "generated", outcome] += 1
        if fault:
            print(f"--- {number}\n{fault}")
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind}, {outcome}: {count}")
    return int(any(outcome == "understated" for _, outcome in outcomes))


if __name__ == "__main__":
    raise SystemExit(main())
