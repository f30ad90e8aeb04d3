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
from contractcheck.repair.fixpoint import Fix, fix
from tests.support import one_tool, registry, rules_of

STORE, WEATHER = Checker(registry()), Checker(registry("weather.pyi"))
KEYWORDS = Checker(registry(), host={"arguments": "keywords"})
SAFE, UNSAFE = True, False
ORDER, CUSTOMER = 'o = get_order("A-1")\n', 'c = find_customer("ada@example.com")\n'
SALES = 's = daily_sales("2030-01-31")\n'


def returning(**fields):
    return Checker(one_tool(output={"type": "object", "properties": fields}))


def sides(marked):
    """`«old→new»` marks each rewrite; gives the program before and after."""
    head, *parts = marked.split("«")
    pieces = [(*change.split("→"), rest) for change, rest in (part.split("»") for part in parts)]
    return tuple(head + "".join(piece[side] + piece[2] for piece in pieces) for side in (0, 1))


REWRITES = [
    (Checker(registry("objects.json")), SAFE, 'print(find_trips("Oslo").«Total→total»)'),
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
]

NUMBER, ROWS = {"type": "number"}, {"type": "array", "items": {"type": "string"}}
PLACE = {"type": "object", "properties": {"city": {"type": "string"}}}
LEFT_ALONE = [
    (STORE, ORDER + 'print(o["id"])'),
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


def test_an_error_that_was_hidden_does_not_stop_the_fix():
    fixed = fix(STORE, 'o = get_ordr("A-1")\nprint(o["colour"])', unsafe=True)
    assert fixed.code == ORDER + 'print(o["colour"])'
    assert rules_of(STORE.check(fixed.code)) == ["undeclared-output-field"]


def test_a_read_is_never_turned_into_a_write():
    tools = load_registry({"tools": [{"name": "set_limit", "inputSchema": {"type": "object", "properties": {}}}]})
    assert fix(Checker(tools), "get_limit()", unsafe=True).code == "get_limit()"


def test_lines_are_those_of_the_fixed_code():
    fixed = fix(STORE, ORDER + 'print(o.status, o["totl"])\nprint(daily_sales("2030-01-31")["a"])\n')
    assert [(each.rule, each.line) for each in fixed.applied] == [("wrong-kind-of-value", 3), ("unparsed-json", 4)]
    assert fixed.withheld == [Fix("undeclared-output-field", 3, "read `total` in place of `totl`", False)]


def test_bom_and_mixed_line_ends_are_kept():
    before, after = sides('\ufeff# a\r\n\ro = get_order("A-1")\n\r\nprint(o«.total→["total"]»)')
    assert fix(STORE, before).code == after


def test_the_number_of_trials_is_bounded(monkeypatch):
    monkeypatch.setattr(fixpoint, "MAX_TRIALS", 2)
    assert len(fix(STORE, ORDER + "print(o.total)\n" * 30).applied) == 30
    assert len(fix(STORE, 'o = getOrder("A-1")\nprint(o["Items"][0]["SKU"])').applied) == 2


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
