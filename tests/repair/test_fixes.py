"""Deterministic fixes: exact rewrites, their quiet twins, and writing the result back."""

import argparse
import codecs
import os
import shutil
import subprocess

import pytest

from contractcheck import Checker, load_registry
from contractcheck.cli.options import add_fixing
from contractcheck.errors import InputError
from contractcheck.project.fixing import unified_diff, write_back
from contractcheck.project.inputs import read_program
from contractcheck.repair import fixpoint
from contractcheck.repair.fixpoint import Fix, Fixed, fix
from tests.support import one_tool, registry, rules_of

STORE, WEATHER = Checker(registry()), Checker(registry("weather.pyi"))
KEYWORDS = Checker(registry(), host={"arguments": "keywords"})
ONE_DICT = Checker(registry(), host={"arguments": "dict"})
DISPATCHED = Checker(registry(), host={"dispatcher": "call_tool"})
PLAIN = Checker(registry(), host={"async_tools": False})
OBJECTS, CLINIC = Checker(registry("objects.json")), Checker(registry("clinic.json"))
SAFE, UNSAFE = True, False
ORDER, CUSTOMER = 'o = get_order("A-1")\n', 'c = find_customer("ada@example.com")\n'
HITS = 'h = search_products("kettle")\n'
SALES = 's = daily_sales("2030-01-31")\n'


def returning(**fields):
    return Checker(one_tool(output={"type": "object", "properties": fields}))


def sides(marked):
    """`«old→new»` marks each rewrite; gives the program before and after."""
    head, *parts = marked.split("«")
    pieces = [(*change.split("→"), rest) for change, rest in (part.split("»") for part in parts)]
    return tuple(head + "".join(piece[side] + piece[2] for piece in pieces) for side in (0, 1))


REWRITES = [
    (OBJECTS, SAFE, 'print(find_trips("Oslo").«Total→total»)'),
    (STORE, SAFE, ORDER + "print(o[ '«orderId→order_id»' ])  # the id"),
    (STORE, UNSAFE, ORDER + 'print(o["«totl→total»"])'),
    (STORE, UNSAFE, ORDER + 'print(o.get("«placedOn→placed_on»"))'),
    (STORE, UNSAFE, ORDER + 'print(o«.totl→["total"]»)'),
    (STORE, UNSAFE, CUSTOMER + 'print(c«→["address"]»["city"])'),
    (STORE, UNSAFE, CUSTOMER + 'print(c«→["address"]».get("city"))'),
    (STORE, UNSAFE, CUSTOMER + 'print(c«.city→["address"]["city"]»)'),
    (STORE, SAFE, ORDER + 'print("é😀", o«.total→["total"]», o«.status→["status"]»)'),
    (STORE, SAFE, ORDER + "print(f\"{o«.total→['total']»:.2f}\")"),
    (STORE, SAFE, CUSTOMER + 'print(c«.address.city→["address"]["city"]»)'),
    (STORE, SAFE, ORDER + 'print(o  # a.b\n      «.total→["total"]»)'),
    (STORE, UNSAFE, ORDER + 'try:\n    print(o«.total→["total"]»)\nexcept Exception:\n    print("none")'),
    (STORE, UNSAFE, 'print(«search_product→search_products»("kettle"))'),
    (STORE, SAFE, 'print(«getOrder→get_order»("A-1"))'),
    (STORE, SAFE, 'print(«count-visits→count_visits»("2030-01-01", "2030-01-31"))'),
    (STORE, UNSAFE, 'print(loyalty.«point→points»("C-7"))'),
    (STORE, UNSAFE, '«cancel_ordr→cancel_order»("A-1")'),
    (STORE, UNSAFE, 'o = «get_ordr→get_order»(«id→order_id»="A-1")\nprint(o["«totl→total»"])'),
    (STORE, SAFE, 'print(get_order(\n    «orderId→order_id» = "A-1",  # first\n))'),
    (STORE, UNSAFE, 'print(search_products(«q→query»="kettle"))'),
    (STORE, UNSAFE, 'print(search_products(**{"«querry→query»": "kettle", "«limt→limit»": 2}))'),
    (STORE, UNSAFE, 'print(count_visits(«frm=→**{"from": »"2030-01-01"«→}», to="2030-01-31"))'),
    (WEATHER, SAFE, 'highs = «→await »forecast("N")\nprint(highs[0])'),
    (WEATHER, SAFE, 'print(«→(await »forecast("N")«→)»[0])'),
    (WEATHER, SAFE, 'print(«→(»await forecast("N")«→)»[0])'),
    (WEATHER, SAFE, 'async def main():\n    print(«→await »forecast("N"))\nawait main()'),
    (WEATHER, UNSAFE, '«→await »set_alarm("N", {"above": 30})'),
    (STORE, UNSAFE, 'for o in list_orders("C-7")«→["orders"]»:  # each\n    print(o["«totl→total»"])'),
    (STORE, UNSAFE, 'r = list_orders("C-7")\nprint(len(r«→["orders"]»), r«→["orders"]»[0])'),
    (STORE, UNSAFE, CUSTOMER + 'print(list_orders(c«→["customer_id"]»))'),
    (STORE, SAFE, '«→import json\n»s = «→json.loads(»daily_sales("2030-01-31")«→)»\nprint(s["a"], s["b"])'),
    (STORE, SAFE, "import json\n" + SALES + 'print(s.strip(), «→json.loads(»s«→)»["a"], «→json.loads(»s«→)»["b"])'),
    (STORE, SAFE, '«→import json\n»«→json.loads(»daily_sales("2030-01-31")«→)»["a"]'),
    (STORE, SAFE, '#!/bin/py\n«→import json\n»# Sales\nprint(«→json.loads(»daily_sales("2030-01-31")«→)»["a"])'),
    (STORE, SAFE, '"""Doc."""\n«→import json\n»print(«→json.loads(»daily_sales("2030-01-31")«→)»["a"])'),
    (WEATHER, UNSAFE, "lows = [1.5, 2.5]\nprint(average(«→*»lows))"),
    (WEATHER, UNSAFE, "print(average(«→*(»low for low in [1.5, 2.5]«→)»))"),
    (WEATHER, UNSAFE, 'print(await forecast("N", «→days=»(1 + 2)))'),
    (KEYWORDS, SAFE, 'print(search_products(«→query=»"kettle", limit=2))'),
    (KEYWORDS, UNSAFE, 'print(count_visits(«→**{"from": »"2030-01-01"«→}», «→to=»"2030-01-31"))'),
    (KEYWORDS, UNSAFE, 'print(search_products(«→**»{"query": "kettle"}))'),
    (ONE_DICT, UNSAFE, 'print(search_products(«→{"query": »"kettle", «limit=→"limit": »2«→}»))'),
    (ONE_DICT, UNSAFE, 'more = {"limit": 2}\nprint(search_products(«query=→{"query": »"kettle", **more«→}»))'),
    (DISPATCHED, UNSAFE, 'print(«get_order(order_id=→call_tool("get_order", {"order_id": »"A-1"«→}»))'),
    (DISPATCHED, UNSAFE, 'print(«get_order(→call_tool("get_order", »{"order_id": "A-1"}))'),
    (DISPATCHED, UNSAFE, 'print(«stock_levels(→call_tool("stock_levels", {}»))'),
    (STORE, UNSAFE, ORDER + 'print(o["«id→order_id»"])'),
    (STORE, UNSAFE, CUSTOMER + 'print(c«→["address"]»["«address_city→city»"])'),
    (OBJECTS, SAFE, 'print(find_trips("Oslo")«["total"]→.total»)'),
    (STORE, UNSAFE, "print(list_orders('C-7', status='«Open→open»'))"),
    (STORE, UNSAFE, 'wanted = "«canceled→cancelled»"\nprint(list_orders("C-7", wanted))'),
    (STORE, UNSAFE, 'print(list_orders(**{"customer_id": "C-7", "status": "«OPEN→open»"}))'),
    (STORE, UNSAFE, 'wanted = {"«querry→query»": "kettle"}\nprint(search_products(**wanted))'),
    (STORE, UNSAFE, 'place_order("C-7", [{"«SKU→sku»": "KET-1", "quantity": «"2"→2»}])'),
    (STORE, UNSAFE, 'place_order("C-7", [{"sku": "KET-1", "«qty→quantity»": 2}])'),
    (STORE, UNSAFE, 'place_order("C-7", «→[»{"sku": "KET-1", "quantity": 2}«→]»)'),
    (STORE, UNSAFE, 'print(search_products("kettle", «"5"→5»))'),
    (STORE, UNSAFE, 'refund_order("A-1", «→float(»f"{len(dir())}"«→)»)'),
    (STORE, UNSAFE, 'refund_order(«5, "A-1"→"A-1", 5»)'),
    (CLINIC, UNSAFE, 'p, s = find_patient("A"), free_slots()[0]\nbook_visit(«s["id"], p→p["id"], s»["id"])'),
    (STORE, UNSAFE, ORDER + 'if o["status"] == "«Open→open»":\n    cancel_order("A-1")'),
    (STORE, UNSAFE, ORDER + 'if "«shiped→shipped»" != o["status"]:\n    cancel_order("A-1")'),
    (STORE, SAFE, '«→import json\n»print(json.dumps(get_order("A-1")))'),
    (STORE, SAFE, "«→import math\n»print(math.pi)"),
    (STORE, UNSAFE, '«→from collections import Counter\n»print(Counter("aab"))'),
    (STORE, UNSAFE, "«→from datetime import datetime\n»print(datetime.now())"),
    (STORE, SAFE, "print(«true→True», [«null→None», «true→True», «false→False»])"),
    (STORE, UNSAFE, "total = 1\nprint(«totl→total» + «totl→total»)"),
    (PLAIN, SAFE, 'print((«await →»get_order("A-1"))["total"])'),
    (PLAIN, SAFE, 'for each in "ab":\n    print(«await →»store_notes(each))'),
    (STORE, UNSAFE, 'import json\no = «json.loads(→»get_order("A-1")«)→»\nprint(o["total"])'),
    (STORE, UNSAFE, 'import json\nprint(«json.loads→»(await get_order("A-1"))["total"])'),
    (STORE, UNSAFE, 'import json\nprint(json.«load→loads»(daily_sales("2030-01-31")))'),
    (STORE, UNSAFE, 'print(loyalty.points("C-7")«["points"]→»)'),
    (STORE, UNSAFE, 'print(search_products("kettle")«["products"]→»[0])'),
    (STORE, UNSAFE, 'print({sku: level["on_hand"] for sku, level in stock_levels()«→.items()»})'),
    (STORE, UNSAFE, 'for level in stock_levels()«→.values()»:\n    print(level["on_hand"])'),
    (STORE, UNSAFE, 'print(", ".join(«→map(str, (»p["price"] for p in search_products("kettle")«→))»))'),
    (STORE, UNSAFE, 'final_answer(«→list(»(p["title"] for p in search_products("kettle"))«→)»)'),
    (STORE, UNSAFE, 'print(next(«→iter(»search_products("kettle")«→)»))'),
    (WEATHER, UNSAFE, 'import asyncio\nprint(await asyncio.gather(«→*»[forecast("N")]))'),
    (WEATHER, UNSAFE, "print(average(«values=→*»[1.5, 2.5]))"),
    (WEATHER, UNSAFE, 'await set_alarm("N", «above=→alarm={"above": »30«→}»)'),
    (STORE, SAFE, 'print(count_visits(«from=→**{"from": »"2030-01-01"«→}», to="2030-01-31"))'),
    (Checker(registry(), host={"imports": []}), UNSAFE, '«from shop import get_order\n→»print(get_order("A-1"))'),
    (STORE, UNSAFE, HITS + 'print(h«→[0]»["price"], h«→[0]».get("sku"), h«.title→[0]["title"]»)'),
    (STORE, UNSAFE, HITS + 'if len(h) and "sku" in h«→[0]»:\n    print(max(h«→[0]»["price"], 5))'),
    (STORE, UNSAFE, 'print(search_products("kettle")«→[0]»["price"])'),
    (STORE, UNSAFE, ORDER + 'print(o["items"]«→[0]»["sku"])'),
    (STORE, UNSAFE, HITS + 'for tag in h«→[0]»["tags"]:\n    print(tag)'),
    (STORE, UNSAFE, HITS + 'print(sum(«h["price"]→[each["price"] for each in h]»))'),
    (STORE, UNSAFE, HITS + 'prices = «h.get("price")→[each.get("price") for each in h]»\nprint(min(prices))'),
    (
        STORE,
        UNSAFE,
        HITS + 'print(min(«h["price"]→[each["price"] for each in h]»), *«h["sku"]→[each["sku"] for each in h]»)',
    ),
    # Every value that reaches the helper needs the fix.
    (
        STORE,
        SAFE,
        'def who(x):\n    return x«.customer_id→["customer_id"]»\n' + ORDER + CUSTOMER + "print(who(o), who(c))",
    ),
    (STORE, SAFE, 'class R:\n    def of(self, x):\n        return x«.total→["total"]»\n' + ORDER + "print(R().of(o))"),
    (STORE, SAFE, 'print([o«.total→["total"]» for o in list_orders("C-7")["orders"]])'),
]

NUMBER, ROWS = {"type": "number"}, {"type": "array", "items": {"type": "string"}}
PLACE = {"type": "object", "properties": {"city": {"type": "string"}}}
LEFT_ALONE = [
    (STORE, HITS + 'print(h["colour"])'),
    (STORE, HITS + 'h["price"] = 1'),
    (STORE, HITS + 'for hit in h:\n    print(h["price"])'),
    (STORE, HITS + 'best = min(h, key=lambda hit: hit["price"])\nprint(h["sku"])'),
    (STORE, HITS + 'print(len(h["title"]))'),
    (STORE, ORDER + 'print(o["colour"])'),
    (STORE, ORDER + 'print(o["totl"].upper())'),
    (STORE, ORDER + 'x = o["totl"]\nprint(get_order(x))'),
    (STORE, ORDER + "print(o.total())"),
    (returning(max_price=NUMBER), 'print(probe()["min_price"])'),
    (returning(rating=NUMBER), 'print(probe()["hourly_rate"])'),
    (returning(line1=NUMBER), 'print(probe()["line2"])'),
    (returning(point_x=NUMBER), 'print(probe()["point_y"])'),
    (returning(base_price=NUMBER, price_per_night=NUMBER), 'print(probe()["price"])'),
    (returning(home=PLACE, work=PLACE), 'print(probe()["city"])'),
    (returning(sent=ROWS, received=ROWS), "print(probe()[0])"),
    (STORE, 'print(refund_ordr("A-1"))'),
    (STORE, 'print(get_refund_order("A-1", 5))'),
    (STORE, 'cancel_order_item("A-1")'),
    (STORE, 'print(get_order(email="ada@example.com"))'),
    (STORE, 'print(search_products("kettle", limt="many"))'),
    (WEATHER, 'def highs():\n    return forecast("N")[0]\nprint(highs())'),
    (WEATHER, 'print(sum(forecast(each)[0] for each in ["N", "S"]))'),
    (WEATHER, 'print(list(map(forecast, ["N", "S"])))'),
    (WEATHER, 'print(average(stations("north")))'),
    (Checker(registry(), host={"imports": ["math"]}), SALES + 'print(s["a"])'),
    (STORE, "json = 1\n" + SALES + 'print(s["a"], json)'),
    (STORE, SALES + 's["a"] = 1\nprint(s.strip())'),
    (KEYWORDS, 'print(search_products(*["kettle", 2]))'),
    (STORE, 'print(1 + count-visits("2030-01-01", "2030-01-31"))'),
    (STORE, "print(get_ordr("),
    (STORE, ORDER + "print(o.total.upper())"),
    (STORE, ORDER + "total = o.total\nprint(total.upper())"),
    (STORE, 'o = get_ordr("A-1")\nprint(o["colour"])'),
    (STORE, 'wanted = "Open"\nprint(list_orders("C-7", wanted), wanted)'),
    (STORE, 'print(search_products("kettle", 2.5))'),
    (STORE, ORDER + 'print(find_customer(o["total"]))'),
    (STORE, CUSTOMER + "cancel_order(c)"),
    (STORE, 'print(loyalty.points("C-7")["expiry"])'),
    (STORE, "print(email.lower(), product, token)"),
    (Checker(registry(), host={"imports": ["math"]}), "print(json.dumps(1))"),
]


@pytest.mark.parametrize(("checker", "safe", "marked"), REWRITES, ids=[row[2] for row in REWRITES])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rewrite(checker, safe, marked, line_end):
    before, after = sides(marked.replace("\n", line_end) + line_end)
    fixed, cautious = fix(checker, before, unsafe=True), fix(checker, before)
    assert fixed.code == after
    assert checker.check(after).verdict != "fail"
    assert fix(checker, after, unsafe=True) == type(fixed)(after, [], [])
    assert cautious.code == (after if safe else before)
    assert bool(cautious.withheld) != safe
    assert all(each.safe for each in fixed.applied) == safe


@pytest.mark.parametrize(("checker", "code"), LEFT_ALONE, ids=[row[1] for row in LEFT_ALONE])
def test_an_error_without_one_evident_remedy_is_left(checker, code):
    assert checker.check(code).verdict == "fail"
    assert fix(checker, code, unsafe=True).code == code
    assert fix(checker, code).withheld == []


@pytest.mark.parametrize(
    "code",
    ["", ORDER + 'print(o.get("totl") or o["total"])', ORDER + 'print("debug", o.get("totl"))\nprint(o["total"])'],
)
def test_nothing_is_fixed_without_an_error(code):
    assert fix(STORE, code, unsafe=True).code == code


def test_an_error_that_was_hidden_is_fixed_with_the_one_that_hid_it_or_not_at_all():
    code = 'o = getOrder("A-1")\nprint(o["totl"])'
    assert fix(STORE, code, unsafe=True).code == ORDER + 'print(o["total"])'
    assert fix(STORE, code) == Fixed(code, [], [Fix("unknown-tool", 1, "call `get_order(order_id)`", False)])


def test_a_certain_name_is_an_unsafe_fix_where_it_uncovers_an_error():
    code = 'o = getOrder("A-1")\nprint(o["colour"])'
    fixed = fix(STORE, code, unsafe=True)
    assert fixed.code == ORDER + 'print(o["colour"])' and not fixed.applied[0].safe
    assert rules_of(STORE.check(fixed.code)) == ["undeclared-output-field"]
    assert fix(STORE, code).code == code


@pytest.mark.parametrize(
    ("task", "marked"),
    [
        ("Cancel the newest order of C-7.", 'cancel_order(list_orders("C-7")["orders"][0]["«customer→order»_id"])'),
        ('List the orders of C-7 with status "open".', 'print(list_orders("C-7", status="«shipped→open»"))'),
        ("Move 20 of credit from C-7 to C-9.", 'transfer_credit("C-«9→7»", "C-«7→9»", 20)'),
        ("Refund order A-1, less 10%.", ORDER + 'paid = o["total"]\nnet = paid * 0.9\nrefund_order("A-1", «paid→net»)'),
    ],
)
def test_the_fix_for_a_warning_is_unsafe(task, marked):
    before, after = sides(marked)
    assert fix(STORE, before, task, unsafe=True).code == after
    assert fix(STORE, before, task).code == before


def test_the_first_element_is_not_taken_where_the_task_wants_a_certain_one():
    task, code = "What does the cheapest kettle cost?", HITS + 'print(h["price"])'
    assert fix(STORE, code, task, unsafe=True).code == code
    before, after = sides('h = sorted(search_products("kettle"), key=lambda p: p["price"])\nprint(h«→[0]»["price"])')
    assert fix(STORE, before, task, unsafe=True).code == after


@pytest.mark.parametrize(
    "marked",
    [
        ORDER + '«→print(»o["total"]«→)»  # the answer',
        ORDER + '«return →print(»o["total"]«→)»',
        ORDER + 'total = o["total"]  # the answer«→\nprint(total)»\n',
        'def main():\n    print(get_order("A-1")["total"])«→\nmain()»',
        'def main():\n    return get_order("A-1")["total"]«→\nprint(main())»',
        'def total(order_id):\n    return get_order(order_id)["total"]',
        'def main():\n    total = get_order("A-1")["total"]\nmain()',
        'def main():\n    total = get_order("A-1")["total"]',
        ORDER + 'totals = []\ntotals.append(o["total"])',
    ],
)
def test_what_the_program_ends_with_becomes_the_answer(marked):
    checker, task = Checker(registry(), host={"answer": "print"}), "What is the total of order A-1?"
    before, after = sides(marked)
    assert fix(checker, before, task, unsafe=True).code == after
    assert fix(checker, before, task).code == before


def test_a_read_is_never_turned_into_a_write():
    tools = load_registry({"tools": [{"name": "set_limit", "inputSchema": {"type": "object", "properties": {}}}]})
    assert fix(Checker(tools), "get_limit()", unsafe=True).code == "get_limit()"


def test_lines_are_those_of_the_fixed_code():
    fixed = fix(STORE, ORDER + 'print(o.status, o["totl"])\nprint(daily_sales("2030-01-31")["a"])\n')
    assert [(each.rule, each.line) for each in fixed.applied] == [("wrong-kind-of-value", 3), ("unparsed-json", 4)]
    assert fixed.withheld == [Fix("undeclared-output-field", 3, 'read `o["total"]`', False)]


def test_bom_and_mixed_line_ends_are_kept():
    before, after = sides('\ufeff# a\r\n\ro = get_order("A-1")\n\r\nprint(o«.total→["total"]»)')
    assert fix(STORE, before).code == after


def test_the_number_of_trials_is_bounded(monkeypatch):
    monkeypatch.setattr(fixpoint, "MAX_TRIALS", 2)
    assert len(fix(STORE, ORDER + "print(o.total)\n" * 30).applied) == 30
    assert len(fix(STORE, 'o = getOrder("A-1")\nprint(o["Items"])').applied) == 2
    assert fix(STORE, 'o = getOrder("A-1")\nprint(o["Items"][0]["SKU"])').applied == []


def test_one_bad_fix_does_not_ride_with_good_ones_or_hold_them_up():
    before, after = sides(ORDER + 'print(o«.status→["status"]», o["totl"].upper(), o«.total→["total"]»)')
    assert fix(STORE, before, unsafe=True).code == after


def test_flags():
    add_fixing(parser := argparse.ArgumentParser())
    assert vars(parser.parse_args(["--diff", "--unsafe-fixes"])) == {"fix": False, "diff": True, "unsafe_fixes": True}


@pytest.mark.parametrize(
    ("bom", "encoding", "first_line"),
    [
        (b"", "utf-8", "# plain"),
        (codecs.BOM_UTF8, "utf-8", "# marked"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "# wide"),
        (b"", "latin-1", "# coding: latin-1"),
    ],
)
def test_write_back_keeps_the_form_of_the_file(tmp_path, bom, encoding, first_line):
    file, link = tmp_path / "program.py", tmp_path / "link.py"
    file.write_bytes(bom + f"{first_line}\r\nx = 'é'\r\n".encode(encoding))
    file.chmod(0o750)
    link.symlink_to(file)
    write_back(link, read_program(str(link)).replace("x =", "y =").replace("\r\n", "\n"))
    assert file.read_bytes() == bom + f"{first_line}\r\ny = 'é'\r\n".encode(encoding)
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o750
    assert sorted(tmp_path.iterdir()) == [link, file]


@pytest.mark.parametrize(
    ("text", "cause"), [("# coding: latin-1\n'€'", "has no '€'"), ("'é'", "does not declare"), ("x = 2", "no space")]
)
def test_a_failed_write_leaves_the_file_whole(tmp_path, monkeypatch, text, cause):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    (file := tmp_path / "program.py").write_bytes(b"# coding: latin-1\n")
    with pytest.raises(InputError, match=rf"program\.py: cannot be written: .*{cause}"):
        write_back(file, text)
    assert file.read_bytes() == b"# coding: latin-1\n" and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(("name", "cause"), [("gone.py", "no such file"), ("", "not a regular file")])
def test_only_an_existing_file_is_written(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_back(tmp_path / name, "x = 1\n")


@pytest.mark.skipif(not shutil.which("patch"), reason="`patch` is not installed")
@pytest.mark.parametrize(
    ("old", "new"),
    [("a\nb\n", "a\nc\n"), ("a\nb", "c\nb"), ("a", "a\n"), ("a\r\nb\r\n", "a\r\nc\r\n"), ("a\fb\n", "c")],
)
def test_a_diff_applies_with_patch(tmp_path, old, new):
    (file := tmp_path / "my program.py").write_bytes(old.encode())
    subprocess.run(["patch", "-p0"], input=unified_diff(file.name, old, new).encode(), cwd=tmp_path, check=True)
    assert file.read_bytes() == new.encode()
    assert unified_diff(file.name, new, new) == ""
