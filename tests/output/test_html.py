import contextlib
import io
import json
import shutil
from dataclasses import replace

import pytest

from contractcheck import Item, Report
from contractcheck.output.diagram import Wire
from contractcheck.output.formats import html
from contractcheck.output.page.breaks import with_breaks
from tests.support import check
from tests.support.formats import DEMO, FAULTY, OPEN, SOUND, TASK, WARNED, checked, detailed

MARKUP = "</title></code></svg><img src=x onerror='window.ran=1'>\"><script>window.ran=1</script>&lt;"
ORDER = 'order = get_order("A-1")\n'


def page_of(*reports):
    html.write(reports, out := io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("code", "broken"),
    [
        (SOUND, []),
        (DEMO, ["list_orders > refund_order.amount", "refund_order.amount"]),
        (ORDER + 'x = order["zzz"]\ncancel_order(x)', ["cancel_order.order_id", "get_order > cancel_order.order_id"]),
        ('cancel_order(get_order("A-1"))', ["cancel_order.order_id", "get_order > cancel_order.order_id"]),
        ('cancel_order(get_order()["order_id"])', ["get_order"]),
        ("print(get_order())", ["get_order"]),
        ('search_products(qury="kettle")', ["search_products.qury"]),
        (ORDER + 'x = order["zzz"]', ["get_order > undeclared-output-field.", "undeclared-output-field."]),
        (
            ORDER + 'place_order(order["customer_id"], [{"sku": order["zzz"], "quantity": 1}])',
            ["get_order > place_order.items[0].sku", "place_order.items[0].sku"],
        ),
        (
            [ORDER, "refund_order(order['order_id'], order['status'])"],
            ["get_order > refund_order.amount", "refund_order.amount"],
        ),
    ],
)
def test_what_a_finding_breaks(code, broken):
    report = detailed(code)
    diagram, breaks = with_breaks(report.graph, report.findings)

    def name(part):
        if isinstance(part, Wire):
            assert part in diagram.wires
            return f"{name((part.source, None))} > {name(part[1:])}"
        return diagram.cards[part[0]].title + ("" if part[1] is None else f".{part[1]}")

    assert sorted(map(name, breaks)) == broken


def test_a_long_program_shows_the_surroundings_of_its_findings():
    code = "x = 1\n" * 400 + f"{'y' * 5000} = 1; " + FAULTY
    page = page_of(replace(check(code), id="long.py"))
    assert "392 lines not shown" in page
    assert '<mark class="error"><span class="string">&quot;totals&quot;' in page
    assert "y" * 1001 not in page


def test_a_large_graph_is_cut_but_keeps_its_broken_calls():
    page = page_of(detailed(ORDER * 40 + 'cancel_order(order["zzz"])'))
    assert ">10 more calls not drawn" in page
    assert page.count('class="wire error"') == 1


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, which must ask for nothing else and raise no complaint."""
    path, events = tmp_path / "report.html", []

    def open_page(text, **options):
        path.write_text(text, "ascii")
        page = stack.enter_context(browser.new_context(offline=True, **options)).new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(path.as_uri())
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert set(events) == {path.as_uri()}


def test_the_page_shows_source_findings_graph_and_deciders(show):
    report = detailed(DEMO)
    graded = Item("polite", "The answer is polite.", "program", "pass", "model", ["It says please."])
    page = show(page_of(replace(report, items=[*report.items, graded])), java_script_enabled=False)
    assert page.inner_text("h1") == "1 program failed"
    assert page.locator(".line").all_text_contents() == DEMO.splitlines()
    assert page.locator("mark").all_text_contents() == ['"amount"']
    assert "declares no field amount" in page.text_content('[data-line="6"] + .finding')
    assert page.locator(".rubric > table td:last-child").all_text_contents() == ["analysis", "model"]
    assert page.locator(".rubric td:first-child, .rubric li").count() == len(report.items) + 1
    titles = ["find_customer", "list_orders", "cancel_order", "refund_order", "answer"]
    assert page.locator(".card .title").all_text_contents() == titles
    cross, row = (page.locator(each).bounding_box() for each in (".wire.error .cross", ".row.error rect"))
    assert row["y"] < cross["y"] < cross["y"] + cross["height"] < row["y"] + row["height"]


def test_filters(show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    codes = {"sound": SOUND, "open": OPEN, "warned": WARNED, "faulty": FAULTY}
    batch = [*({"id": id, "code": code, "task": TASK} for id, code in codes.items()), {"id": "empty"}]
    page = show(checked("html", {"b.jsonl": batch}))
    names = page.locator(".program:visible .name").all_text_contents
    assert page.locator(".tile b").all_text_contents() == ["1", "2", "1", "1"]
    assert "no code" in page.text_content(".notice")
    page.click(".tile.undecided")
    assert names() == ["open", "warned"]
    page.click('[data-rule="ungrounded-identifier"]')
    assert names() == ["warned"]
    page.click("#reset")
    page.fill("input", "TOTALS")
    assert (names(), page.inner_text("output")) == (["faulty"], "1 of 5 shown")
    page.click("#fold")
    assert not page.is_visible("#program-4 .listing")


def test_a_notebook_is_shown_as_its_cells(show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = [["%time x = 1\n", "!ls\n", ORDER], ['print("é🛒")\n', 'cancel_order(order["zzz"])']]
    cells = [{"cell_type": "markdown", "source": "Text"}, *({"cell_type": "code", "source": each} for each in sources)]
    page = show(checked("html", {"a.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1)}))
    lines = page.locator(".line").all_text_contents()
    assert "\n".join(lines) == f"# %% cell 2\n{''.join(sources[0])}\n# %% cell 3\n{''.join(sources[1])}"
    assert page.locator("mark").all_text_contents() == ['"zzz"']
    assert page.locator(".row.error .value").all_text_contents() == ['order["zzz"]']


def test_users_text_stays_text(show):
    code = f'# {MARKUP}\norder = get_order({MARKUP!r})\ncancel_order(order[{MARKUP!r}])\nprint("\u202e é🛒")'
    report = detailed(code, MARKUP)
    finding = replace(report.findings[0], rule=MARKUP)
    item = Item(MARKUP, MARKUP, "program", "fail", "model", [MARKUP])
    hostile = replace(
        report, id=MARKUP, findings=[finding], items=[item], grader_error=MARKUP, path=MARKUP, record_line=1
    )
    page = show(page_of(hostile, Report(MARKUP, error=MARKUP)))
    assert (page.locator("img").count(), page.locator("script").count(), page.evaluate("window.ran")) == (0, 1, None)
    assert page.locator(".name").all_text_contents() == [MARKUP] * 2
    assert page.locator(".line").all_text_contents() == code.replace("\u202e", "\\u202e").split("\n")
    page.click(".rule")
    assert page.locator(".program:visible").count() == 1


def test_both_themes_and_a_narrow_screen(show):
    text, colours = page_of(replace(detailed(DEMO, "x" * 300), id="y" * 200)), []
    for scheme, width in (("light", 1280), ("dark", 380)):
        page = show(text, color_scheme=scheme, viewport={"width": width, "height": 3000})
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        right_edges = "(parts) => parts.map((part) => part.getBoundingClientRect().right)"
        texts, frames = (page.locator(parts).evaluate_all(right_edges) for parts in (".card text", ".frame"))
        assert max(texts) < min(frames)
    assert colours[0] != colours[1]
